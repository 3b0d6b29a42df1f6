import { EventEmitter, once } from "node:events";
import { type Kube, valueAt, watch } from "@skerry/kube";

/** Watches the members' own API servers, and says when a Deployment has reached them all. */
export class Arrivals {
  readonly #members: readonly Kube[];
  readonly #seen = new Map<string, Set<Kube>>();
  readonly #arrived = new EventEmitter();

  constructor(members: readonly Kube[]) {
    this.#members = members;
  }

  async follow(signal: AbortSignal): Promise<void> {
    const followOne = async (member: Kube) => {
      for await (const event of watch(member, { apiVersion: "apps/v1", kind: "Deployment" }, signal)) {
        if (event.type !== "present") continue;
        const { namespace = "", name } = event.object.metadata;
        const containers = valueAt(event.object, "spec", "template", "spec", "containers");
        const id = idOf(
          namespace,
          name,
          String(Array.isArray(containers) && valueAt(containers[0], "image")),
        );
        const seen = (this.#seen.get(id) ?? new Set<Kube>()).add(member);
        this.#seen.set(id, seen);
        this.#arrived.emit(id);
      }
    };
    await Promise.all(this.#members.map(followOne));
  }

  async of(
    namespace: string,
    name: string,
    image: string,
    signal: AbortSignal,
    members = this.#members,
  ): Promise<void> {
    const id = idOf(namespace, name, image);
    while (!members.every((member) => this.#seen.get(id)?.has(member)))
      await once(this.#arrived, id, { signal });
  }
}

const idOf = (...parts: string[]) => parts.join(" ");
