import { type Cluster, conditionOf, isInDoubt, isPull } from "@skerry/api";
import { countOf } from "@skerry/kube";
import type { Facts } from "../facts.ts";
import { type Finding, findingsIn, unseen } from "../finding.ts";
import { liveIn } from "./services.ts";

const { ok, warning, failure, unknown } = findingsIn("members");

const rejoin = (name: string) => `Run \`skerry join ${name} --member-kubeconfig FILE\` again.`;

const SILENT_AGENT = "In that cluster, see `kubectl -n skerry-system logs deployment/skerry-agent`.";

const REMEDIES: Readonly<Record<string, (name: string) => string>> = {
  Unreachable: (name) =>
    `Check the cluster, and the route to it from the watcher. If it is gone for good, run \`skerry unjoin ${name}\`.`,
  Unhealthy: () => "See the logs of its API server and etcd.",
  Unauthorized: rejoin,
  NotJoined: rejoin,
  Silent: () => "Check its watcher, and the bus.",
};

export function checkMembers(facts: Facts): Finding[] {
  const { members, owed } = facts;
  if (!members.value) return unseen("members", "the Clusters", members);
  if (members.value.length === 0) return [warning("no member has joined", "Add one with `skerry join`.")];

  const findings = members.value.flatMap((member) => checkMember(member, owed.value ?? []));
  if (isInDoubt(members.value))
    findings.unshift(
      failure(
        "most members are away, so nothing fails over",
        "Check the hub's own network. `skerry drain` still moves work.",
      ),
    );

  const ready = members.value.filter((member) => readinessOf(member)?.status === "True").length;
  const count = `${ready} of ${countOf(members.value.length, "member")}`;
  // A Cluster's status is only as current as the service that writes it.
  if (!facts.replicas.value)
    return [
      unknown(`${count} were last recorded as Ready`, "That is current only if the services work."),
      ...findings,
    ];
  if (!liveIn(facts).some(({ services, trouble }) => services.includes("status") && !trouble))
    return [unknown(`${count} were Ready when status last worked`, "Mend the services first."), ...findings];
  return ready > 0 ? [ok(`${count} Ready`), ...findings] : findings;
}

const readinessOf = ({ status }: Cluster) => conditionOf(status?.conditions, "Ready");

function checkMember(member: Cluster, owed: readonly string[]): Finding[] {
  const {
    metadata: { name },
    spec,
  } = member;
  const ready = readinessOf(member);
  const findings: Finding[] = [];
  if (!ready)
    findings.push(
      warning(`${name} has not been heard from yet`, "If that lasts a minute, check its watcher."),
    );
  else if (ready.status !== "True") {
    const debts = owed.filter((debtor) => debtor === name).length;
    findings.push(
      failure(
        `${name} is ${ready.reason} since ${ready.lastTransitionTime}${debts > 0 ? `, and owes ${countOf(debts, "removal")}` : ""}: ${ready.message}`,
        isPull(member) && ready.reason === "Silent"
          ? SILENT_AGENT
          : (REMEDIES[ready.reason]?.(name) ?? "See the watcher's log."),
      ),
    );
  }
  if (spec.suspended)
    findings.push(warning(`${name} is suspended`, `\`skerry resume cluster/${name}\` ends that.`));
  if (spec.drained) findings.push(warning(`${name} is drained`, `\`skerry undrain ${name}\` ends that.`));
  return findings;
}
