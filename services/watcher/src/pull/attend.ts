import type { Cluster } from "@skerry/api";
import { CHARTER, charters } from "@skerry/bus";
import { digestOf } from "@skerry/kube";
import type { Context, NamedTask } from "@skerry/runtime";

/** Tells a pull member's agent whose it is, and then does for it what takes rights on the bus. */
export function attendTask({ view, bus, shares }: Context, { metadata: { name, uid } }: Cluster): NamedTask {
  const { id: hubId = "", epoch = 0 } = view.snapshot ?? {};
  const charter = { hubId, epoch, joined: uid, isTrusted: view.trusted !== undefined };
  const version = digestOf(charter);
  return {
    version,
    async run(signal) {
      const writer = await bus.writer(charters(name), (stored) => digestOf(stored), signal);
      if (writer.get(CHARTER) !== version) await writer.put(CHARTER, charter);
      await bus.attend(name, signal, () => shares.isCurrent);
    },
  };
}
