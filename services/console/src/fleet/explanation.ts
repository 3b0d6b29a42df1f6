/** What `skerry explain` says, less whatever comes from objects that the caller may not read. */
import { clusterPropagationPolicies, isCrd, type Placement, propagationPolicies } from "@skerry/api";
import { previewAlone } from "@skerry/decide";
import { explanationOf } from "@skerry/explain";
import type { KubeObject, Ref } from "@skerry/kube";
import type { Caller } from "../access/caller.ts";
import {
  describeRight,
  type Right,
  SEE_HUB,
  SEE_MEMBERS,
  toGet,
  toList,
  toSeeWorkloads,
} from "../access/rights.ts";
import type { WorkloadDetail } from "../contract.ts";
import type { Session } from "../session.ts";

export async function explanationFor(
  caller: Caller,
  source: KubeObject,
  placement: Placement,
  session: Session,
): Promise<WorkloadDetail["explanation"]> {
  const { view, catalog, signal } = session;
  const { namespace, name } = source.metadata;
  // What a CRD follows may be in any namespace.
  const neighbours = catalog
    .all()
    .filter(({ resource }) => isCrd(source) || resource.namespace === namespace);
  const rules = {
    policies: view.policiesFor(namespace),
    overrides: view.overridesFor(namespace),
    profiles: view.profiles(),
    fleet: view.clusters(),
    types: view.types,
    placed: new Map(
      neighbours.flatMap(({ key }) => {
        const other = view.placementOf(key);
        return other ? [[key, other] as const] : [];
      }),
    ),
  };
  const [outcome] = await previewAlone([{ source, previous: placement.spec, asOfNow: true }], rules, signal);
  if (!outcome) return undefined;

  const withheld = new Set<string>();
  const sees = async (part: string, right: Right) => {
    const isAllowed = await caller.mayHere(right);
    if (!isAllowed) withheld.add(`To see ${part}, you need the right to ${describeRight(right)}.`);
    return isAllowed;
  };
  const seesMembers = await sees("why each member was chosen or refused", SEE_MEMBERS);
  const whole = explanationOf({
    ...rules,
    source,
    placement,
    decision: outcome.decision,
    fleet: seesMembers ? rules.fleet : [],
    restored: (await caller.may(SEE_HUB)) ? view.snapshot?.restored : undefined,
  });
  const seesDiffs =
    whole.members.some(({ diff }) => diff) &&
    (await sees(
      "what the overrides change",
      toGet(await session.context.hub.discovery.resolve(source, signal), namespace, name),
    ));
  const policiesLike = (policy: Ref) =>
    toList(policy.namespace ? propagationPolicies : clusterPropagationPolicies, policy.namespace);

  return {
    ...whole,
    policies: await kept(whole.policies, ({ policy }) =>
      sees("every policy that selects it", policiesLike(policy)),
    ),
    follows: await kept(whole.follows, (leader) => caller.mayHere(toSeeWorkloads(leader.namespace))),
    members: whole.members.map((member) => ({
      ...member,
      room: Number.isFinite(member.room) ? member.room : undefined,
      diff: seesDiffs ? member.diff : undefined,
    })),
    withheld: [...withheld],
  };
}

async function kept<Item>(items: readonly Item[], keep: (item: Item) => Promise<boolean>): Promise<Item[]> {
  const verdicts = await Promise.all(items.map(keep));
  return items.filter((_, index) => verdicts[index]);
}
