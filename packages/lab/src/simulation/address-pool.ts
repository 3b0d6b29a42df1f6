const HOSTS = 254;
const SIZE = 256 * HOSTS;

/** Pod addresses from 10.244.0.0/16, in rotation, so that a new pod does not take the one just freed. */
export class AddressPool {
  readonly #byOwner = new Map<string, string>();
  readonly #taken = new Set<string>();
  #cursor = 0;

  /** Notes an address that was given out before this pool existed. */
  hold(owner: string, address: string): void {
    this.#byOwner.set(owner, address);
    this.#taken.add(address);
  }

  addressOf(owner: string): string {
    const held = this.#byOwner.get(owner);
    if (held) return held;

    for (let tried = 0; tried < SIZE; tried++) {
      const index = this.#cursor++ % SIZE;
      const address = `10.244.${Math.floor(index / HOSTS)}.${(index % HOSTS) + 1}`;
      if (this.#taken.has(address)) continue;
      this.hold(owner, address);
      return address;
    }
    throw new Error("every pod address is taken");
  }

  release(owner: string): void {
    this.#taken.delete(this.#byOwner.get(owner) ?? "");
    this.#byOwner.delete(owner);
  }
}
