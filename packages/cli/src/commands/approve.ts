import { APPROVAL, HUB, Hub, namespaceRef, recordedRestore } from "@skerry/api";
import type { Kube, KubeconfigChoice } from "@skerry/kube";
import { readHub, recordApproval } from "@skerry/runtime";
import { withHub } from "../hub.ts";
import { countOf, printLines } from "../output.ts";
import { readPlacements } from "../preview/hub-state.ts";
import { leaveRequests } from "../request.ts";

/** Declares that what a restored hub holds is the truth, by beginning a new epoch. On any other hub, lets held withdrawals go. */
export function approve(options: KubeconfigChoice, signal: AbortSignal): Promise<void> {
  return withHub(options, async (hub) => {
    const identity = await readHub(hub, signal);
    const systemUid = (await hub.get(namespaceRef("kube-system"), signal))?.metadata.uid;
    if (!recordedRestore(identity) && systemUid === identity.spec.systemUid) {
      return approveWithdrawals(hub, signal);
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

async function approveWithdrawals(hub: Kube, signal: AbortSignal): Promise<void> {
  const held = [...(await readPlacements(hub, undefined, signal)).values()].filter(({ spec }) => spec.held);
  if (held.length === 0) return console.log("Nothing awaits approval.");

  await leaveRequests(hub, held, ({ spec }) => ({ [APPROVAL]: spec.held }), signal);
  const edits = [...new Set(held.map(({ spec }) => spec.held))];
  printLines(
    edits.map(
      (edit) =>
        `Approved the edit of ${edit}, which withdraws ${countOf(held.filter(({ spec }) => spec.held === edit).length, "workload")}.`,
    ),
  );
}
