import { HUB, Hub, namespaceRef, recordedRestore } from "@skerry/api";
import type { KubeconfigChoice } from "@skerry/kube";
import { readHub, recordApproval } from "@skerry/runtime";
import { withHub } from "../hub.ts";

/** Declares that what a restored hub holds is the truth, by beginning a new epoch. */
export function approve(options: KubeconfigChoice, signal: AbortSignal): Promise<void> {
  return withHub(options, async (hub) => {
    const identity = await readHub(hub, signal);
    const systemUid = (await hub.get(namespaceRef("kube-system"), signal))?.metadata.uid;
    if (!recordedRestore(identity) && systemUid === identity.spec.systemUid) {
      return console.log("Nothing awaits approval.");
    }
    // The backup knows nothing of the epochs that came after it. The clock is ahead of them all.
    const epoch = Math.max(identity.spec.epoch + 1, Math.floor(Date.now() / 1000));
    const { resourceVersion } = identity.metadata;
    const approved = await hub.patch(
      HUB,
      { metadata: { resourceVersion }, spec: { epoch, systemUid } },
      signal,
    );
    await recordApproval(hub, Hub.parse(approved), signal);
    console.log("The restored hub is approved. The members will now follow what it holds.");
  });
}
