/** Since when a quota has refused each workload's pods in each member. A refusal carries no time of its own. */
export class Refusals {
  readonly #since = new Map<string, Map<string, number>>();

  /** Takes note of how things stand now, and returns since when they have been refused. */
  track(key: string, member: string, isRefused: boolean): number | undefined {
    const members = this.#since.get(key) ?? new Map<string, number>();
    if (isRefused) members.set(member, members.get(member) ?? Date.now());
    else members.delete(member);

    if (members.size > 0) this.#since.set(key, members);
    else this.#since.delete(key);
    return members.get(member);
  }

  forget(key: string): void {
    this.#since.delete(key);
  }
}
