/**
 * The undos that Azure has refused, from pass to pass. Each has the ETag that the failed write left, so any later write
 * voids it, and no Service on a failed balancer gets anywhere without one. That does not hold for a Service which the
 * failed write took off, so the undo of a withdrawal must not be kept: it could bring back one that is gone by then.
 */
import { same } from "../arm/id.ts";
import type { Azure } from "../connect.ts";
import { LoadBalancer } from "./shapes.ts";

export class Undos {
  readonly #azure: Azure;
  readonly #copies = new Map<string, LoadBalancer>();

  constructor(azure: Azure) {
    this.#azure = azure;
  }

  keep(copies: readonly LoadBalancer[]): void {
    for (const copy of copies) this.#copies.set(copy.name.toLowerCase(), copy);
  }

  /** Gives the balancers as they are afterwards. One that stays failed shows that in the errors of its Services. */
  retry(listed: readonly LoadBalancer[], signal: AbortSignal): Promise<LoadBalancer[]> {
    return Promise.all(
      listed.map(async (balancer) => {
        const copy = this.#copies.get(balancer.name.toLowerCase());
        if (!copy || !same(copy.etag, balancer.etag)) return balancer;
        return this.#azure.arm.put(LoadBalancer, copy.id, copy, signal).catch(() => balancer);
      }),
    );
  }
}
