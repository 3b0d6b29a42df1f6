import { marksOf } from "@skerry/api";
import { KindNotServed, type KubeObject, type OwnerReference } from "@skerry/kube";
import type { Target } from "./target.ts";

/** Whose an object in a member is, by the chain of its owners. Each owner is read once. */
export class Lineage {
  readonly #target: Target;
  readonly #signal: AbortSignal;
  readonly #byOwner = new Map<string, boolean>();

  constructor(target: Target, signal: AbortSignal) {
    this.#target = target;
    this.#signal = signal;
  }

  /** It is not Skerry's, nor made for something that is, nor on its way out along with its owners. */
  async isForeign(object: KubeObject): Promise<boolean> {
    const { ownerReferences: owners = [], deletionTimestamp, namespace } = object.metadata;
    const { privateKey, hubId } = this.#target;
    if (deletionTimestamp || marksOf(object, privateKey)?.hub === hubId) return false;
    for (const owner of owners) if (await this.#isOwnerForeign(owner, namespace)) return true;
    return owners.length === 0;
  }

  async #isOwnerForeign({ apiVersion, kind, name, uid }: OwnerReference, namespace: string | undefined) {
    let isForeign = this.#byOwner.get(uid);
    if (isForeign !== undefined) return isForeign;
    // No collector breaks a ring of owners, or clears up after a kind that is gone.
    this.#byOwner.set(uid, true);
    const { kube } = this.#target;
    try {
      const { namespaced } = await kube.discovery.resolve({ apiVersion, kind }, this.#signal);
      const owner = await kube.get(
        { apiVersion, kind, name, ...(namespaced && { namespace }) },
        this.#signal,
      );
      isForeign = owner?.metadata.uid === uid && (await this.isForeign(owner));
    } catch (error) {
      if (!(error instanceof KindNotServed)) throw error;
      isForeign = true;
    }
    this.#byOwner.set(uid, isForeign);
    return isForeign;
  }
}
