import {
  conditionOf,
  dateFindings,
  type Finding,
  type VirtualNodeSet,
  type VirtualNodeSetStatus,
} from "@skerry/api";
import type { Event } from "@skerry/bus";
import { countOf, refOf } from "@skerry/kube";
import type { Trouble } from "@skerry/runtime";
import type { Report } from "../charter.ts";
import { asClosed, asOpen, isOutOfHand } from "./abandonment.ts";

export interface Findings {
  /** Of the host, or of its kubelet. Nothing that was last reported then counts as Ready. */
  readonly host: Trouble | undefined;
  /** By member. */
  readonly loans: ReadonlyMap<string, Trouble>;
  /** Of a member that lends no more, and still has the host's account. It may be in no set. */
  readonly owed?: Trouble | undefined;
  /** The members in which the account of a host that is out of hand has just been closed. */
  readonly closed?: readonly string[];
  readonly policies?: Trouble | undefined;
  /** Undefined until the kubelet has acted on the latest charter. */
  readonly report: Report | undefined;
}

export function statusOf(
  { metadata, spec, status }: VirtualNodeSet,
  { host, loans, owed, closed, policies, report }: Findings,
  now: Date,
): VirtualNodeSetStatus {
  const reported = report?.nodes.flatMap(({ set, ...node }) => (set === metadata.name ? [node] : []));
  const isAbandoned = host !== undefined && isOutOfHand(host);
  const nodes = (reported ?? status?.nodes ?? [])
    .map((node) => (host && node.state === "Ready" ? { ...node, state: "NotReady" as const, ...host } : node))
    .map((node) => (!isAbandoned ? asOpen(node) : closed?.includes(node.cluster) ? asClosed(node) : node));
  const silent = report?.loans.find(({ name, problem }) => problem && spec.clusters.includes(name));
  const unready = nodes.find(({ state }) => state !== "Ready");
  const [lender] = spec.clusters.flatMap((name) => loans.get(name) ?? []);
  const former = isAbandoned ? owed : undefined;
  const trouble: Trouble | undefined =
    // A deleted set waits for its lenders even when its host is gone.
    (metadata.deletionTimestamp ? (lender ?? former ?? host) : (host ?? lender)) ??
    (unready && {
      reason: unready.reason ?? unready.state,
      message: `${unready.name}: ${unready.message}`,
    }) ??
    (silent && { reason: "MemberUnreachable", message: `${silent.name}: ${silent.problem}` }) ??
    (metadata.deletionTimestamp
      ? (owed ?? { reason: "Leaving", message: "what its pods needed is being removed from the members" })
      : undefined) ??
    policies ??
    (report && nodes.length === 0
      ? { reason: "NoNodes", message: "no node of its members is selected" }
      : undefined);

  const aside = owed ? `, and an account that is yet to be closed: ${owed.message}` : "";
  const verdict: Omit<Finding, "type"> = trouble
    ? { status: "False", ...trouble }
    : report
      ? {
          status: "True",
          reason: "Ready",
          message: `${spec.host} has ${countOf(nodes.length, "virtual node")}${aside}`,
        }
      : { status: "Unknown", reason: "Pending", message: "its kubelet has yet to act" };
  const finding = { type: "Ready", ...verdict, observedGeneration: metadata.generation };
  return {
    observedGeneration: report ? metadata.generation : status?.observedGeneration,
    conditions: dateFindings([finding], status?.conditions, now),
    readyNodes: nodes.filter(({ state }) => state === "Ready").length,
    nodes,
  };
}

/** What has happened between the set's stored status and the next. */
export function newsOf(set: VirtualNodeSet, next: VirtualNodeSetStatus): Event[] {
  const [resource, occasion, before] = [
    refOf(set),
    `${set.metadata.uid} ${set.metadata.resourceVersion}`,
    set.status?.nodes ?? [],
  ];
  const about = ({ name, cluster }: { name: string; cluster: string }) => ({
    resource,
    host: set.spec.host,
    node: name,
    cluster,
  });
  const changed = (next.nodes ?? []).flatMap((node): Event[] => {
    const { name, state, reason = "", message = "" } = node;
    if (state === "Leaving" || before.some((one) => one.name === name && one.state === state)) return [];
    return state === "Ready"
      ? [{ name: "virtual.ready", data: about(node), occasion }]
      : [{ name: "virtual.lost", data: { ...about(node), reason, message }, occasion }];
  });
  const removed = before
    .filter(({ name, state }) => state !== "Refused" && !next.nodes?.some((node) => node.name === name))
    .map((node): Event => ({ name: "virtual.removed", data: about(node), occasion }));

  const { status, reason = "", message = "" } = conditionOf(next.conditions, "Ready") ?? {};
  const isRefusal =
    status === "False" &&
    reason !== "Leaving" &&
    reason !== conditionOf(set.status?.conditions, "Ready")?.reason &&
    !next.nodes?.some((node) => node.reason === reason);
  const refused: Event[] = isRefusal
    ? [{ name: "virtual.refused", data: { resource, reason, message }, occasion }]
    : [];
  return [...changed, ...removed, ...refused];
}
