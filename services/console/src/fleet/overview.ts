import { isInDoubt } from "@skerry/api";
import type { HubView } from "@skerry/runtime";
import type { Caller } from "../access/caller.ts";
import { SEE_HUB, SEE_MEMBERS } from "../access/rights.ts";
import type { Overview } from "../contract.ts";

export async function overviewFor(caller: Caller, view: HubView): Promise<Overview> {
  const { snapshot } = view;
  const [seesMembers, seesHub] = await Promise.all([caller.may(SEE_MEMBERS), caller.may(SEE_HUB)]);
  const doubting = seesMembers ? isInDoubt(view.clusters()) : undefined;
  return {
    user: caller.user.username,
    seesMembers,
    hub: seesHub && snapshot ? { id: snapshot.id, restored: snapshot.restored, doubting } : undefined,
  };
}
