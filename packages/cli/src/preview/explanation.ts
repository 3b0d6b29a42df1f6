import {
  type Cluster,
  contendersFor,
  isAway,
  isNamespace,
  type Placement,
  type Policy,
  POLICY_LABEL,
  travels,
  whyBehind,
} from "@skerry/api";
import { describe, type KubeObject, refOf } from "@skerry/kube";
import { type Decided, isInDoubt, standingsOf } from "@skerry/scheduler";
import { countOf } from "../output.ts";
import { formatTable, printable } from "../table.ts";

export interface Facts {
  readonly source: KubeObject;
  readonly placement: Placement | undefined;
  /** What the scheduler would decide now. */
  readonly decision: Decided;
  readonly policies: readonly Policy[];
  readonly fleet: readonly Cluster[];
  /** Why the hub is taken for a restored one, if it is. */
  readonly restored: string | undefined;
}

export function explanationOf(facts: Facts) {
  const { source, placement, decision } = facts;
  const spec = placement?.spec ?? decision.spec;
  const standings = standingsOf(decision, spec);
  const sent = (name: string) => spec?.clusters.find((share) => share.name === name);
  const members = facts.fleet.map(({ metadata: { name } }) => ({
    name,
    chosen: sent(name) !== undefined,
    replicas: sent(name)?.replicas,
    why: isNamespace(source) ? "namespaces go to every member" : "no decision can be made",
    ...standings.find((standing) => standing.name === name),
    /** More than `replicas` while a move is under way. */
    sent: sent(name)?.replicas,
    state: placement?.status?.clusters?.find((copy) => copy.name === name)?.state,
  }));
  return {
    resource: refOf(source),
    policies: travels(source) && !isNamespace(source) ? policiesOf(facts) : [],
    reason: placement?.spec.reason,
    members: spec ? members : [],
    holds: holdsOf(facts),
  };
}

export function textOf({
  resource,
  policies,
  reason,
  members,
  holds,
}: ReturnType<typeof explanationOf>): string {
  const figure = (value: number | undefined) => (value === undefined ? "-" : String(value));
  const shareOf = ({ chosen, replicas, sent }: (typeof members)[number]) => {
    const target = chosen ? (replicas === undefined ? "copy" : String(replicas)) : "-";
    return sent !== undefined && sent !== replicas ? `${sent} -> ${target}` : target;
  };
  const sections = [
    printable(`${describe(resource)}${reason ? ` (last placed because: ${reason})` : ""}`),
    policies.length > 0 &&
      formatTable([
        ["POLICY", "RESULT", "WHY"],
        ...policies.map(({ policy, won, why }) => [describe(policy), won ? "won" : "lost", why]),
      ]),
    members.length > 0 &&
      formatTable([
        ["MEMBER", "SHARE", "STATE", "ROOM", "SCORE", "WHY"],
        ...members.map((member) => [
          member.name,
          shareOf(member),
          member.state ?? "-",
          figure(member.room),
          figure(member.score),
          member.why,
        ]),
      ]),
    holds.length > 0
      ? ["Held up by:", ...holds.map((hold) => `  - ${printable(hold)}`)].join("\n")
      : "Nothing holds it up.",
  ];
  return sections.filter(Boolean).join("\n\n");
}

function policiesOf({ source, policies }: Facts) {
  const contenders = contendersFor(source, policies).filter(
    ({ policy }, index, all) => all.findIndex((other) => other.policy === policy) === index,
  );
  return contenders.map((contender, index) => {
    const { policy, selector } = contender;
    const matches = selector
      ? `its selector ${JSON.stringify(selector)} matches, at priority ${policy.spec.priority}`
      : `the object names it in the label ${POLICY_LABEL}`;
    const winner = contenders[0] ?? contender;
    return {
      policy: refOf(policy),
      won: index === 0,
      why: index === 0 ? matches : whyBehind(contender, winner),
    };
  });
}

function holdsOf({ source, placement, decision, fleet, restored }: Facts): string[] {
  if (!travels(source)) return ["it is of a sort that never travels: each cluster makes its own"];
  const hub = [
    ...(restored ? [`the hub is read-only until \`skerry approve\`: ${restored}`] : []),
    ...(isInDoubt(fleet)
      ? [
          `${fleet.filter(isAway).length} of ${countOf(fleet.length, "member")} are away, so nothing fails over`,
        ]
      : []),
  ];
  if (!decision.spec) return ["no policy selects it, so it stays on the hub"];
  if (!placement)
    return [
      ...hub,
      decision.spec.frozen?.message ?? "it has no Placement yet: check that the scheduler is running",
    ];

  const { spec, status, metadata } = placement;
  const isStale = !spec.frozen && !decision.spec.frozen && spec.inputs !== decision.spec.inputs;
  const isUnreported = status?.observedGeneration !== metadata.generation;
  const conditions = (status?.conditions ?? []).filter(({ type, message }) => type !== "Applied" && message);
  const copies = (status?.clusters ?? []).filter(
    ({ state }) => !["Applied", "Ready", "Frozen"].includes(state),
  );
  return [
    ...hub,
    ...(isStale
      ? ["the scheduler has not decided for the object's latest edit: check that it is running"]
      : []),
    ...(isUnreported
      ? [spec.frozen?.message ?? "the members have not all answered the latest decision"]
      : []),
    ...conditions.map(({ reason, message }) => `${reason === "Scheduled" ? "" : `${reason}: `}${message}`),
    ...copies.map(({ name, state, message }) => `${name} is ${state}${message ? `: ${message}` : ""}`),
  ];
}
