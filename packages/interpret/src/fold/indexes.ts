/** Sets of a Job's indexes, as its status writes them: `1,3-5`. They are too large to be listed one by one. */

/** The indexes below `limit` that are in at least `quorum` of the sets. */
export function indexesIn(sets: readonly string[], quorum: number, limit: number): string {
  const steps = new Map<number, number>();
  const step = (at: number, by: number) => {
    const index = Math.min(at, limit);
    steps.set(index, (steps.get(index) ?? 0) + by);
  };
  for (const [, first, last] of sets.join().matchAll(/(\d+)(?:-(\d+))?/g)) {
    step(Number(first), 1);
    step(Number(last ?? first) + 1, -1);
  }

  const ranges: string[] = [];
  let depth = 0;
  let start: number | undefined;
  for (const [index, by] of [...steps].sort(([a], [b]) => a - b)) {
    depth += by;
    if (depth > 0 && depth >= quorum) start ??= index;
    else if (start !== undefined) {
      ranges.push(start === index - 1 ? `${start}` : `${start}-${index - 1}`);
      start = undefined;
    }
  }
  return ranges.join();
}
