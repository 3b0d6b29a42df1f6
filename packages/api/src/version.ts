import * as z from "zod";

/**
 * `epoch.revision`: the hub's epoch, then the newest hub revision that was rendered from. It only
 * grows, whatever happens to the bus, and across a restore of the hub once that is approved.
 */
export const Version = z.string().regex(/^\d+\.\d+$/);

/** Orders two resource versions of one cluster. They are decimal, and may not fit a number. */
export const compareRevisions = (a: string, b: string): number =>
  a.length - b.length || Number(a > b) - Number(a < b);

export function versionOf(epoch: number, ...revisions: readonly [string, ...string[]]): string {
  return `${epoch}.${revisions.reduce((a, b) => (compareRevisions(a, b) < 0 ? b : a))}`;
}

export function compareVersions(a: string, b: string): number {
  const [epochA = "", revisionA = ""] = a.split(".");
  const [epochB = "", revisionB = ""] = b.split(".");
  return compareRevisions(epochA, epochB) || compareRevisions(revisionA, revisionB);
}

export const epochOf = (version: string): number => Number.parseInt(version, 10);
