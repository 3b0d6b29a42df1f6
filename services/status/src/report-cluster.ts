import { type Cluster, conditionOf, dateFindings, type Finding } from "@skerry/api";
import { sameJson } from "@skerry/kube";
import type { Context } from "@skerry/runtime";
import type { MemberView } from "./member-view.ts";
import type { Readiness } from "./readiness.ts";

/** Writes one Cluster's status. */
export async function reportCluster(
  context: Context,
  readiness: Readiness,
  name: string,
  member: MemberView,
  signal: AbortSignal,
): Promise<void> {
  const cluster = context.view.trusted && context.view.cluster(name);
  if (!cluster) return;

  const finding = readiness.judge(member) && readiness.of(name);
  const health = member.heard?.health;
  if (finding)
    await write(context, cluster, finding, health?.ready ? health.kubernetesVersion : undefined, signal);
}

async function write(
  { hub, view, emit }: Context,
  cluster: Cluster,
  finding: Finding,
  kubernetesVersion: string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const status = {
    kubernetesVersion: kubernetesVersion ?? cluster.status?.kubernetesVersion,
    conditions: dateFindings([finding], cluster.status?.conditions, new Date()),
  };
  if (sameJson(status, cluster.status)) return;

  const written = await hub.setStatus(cluster, status, signal);
  const before = conditionOf(cluster.status?.conditions, "Ready")?.status;
  const data = { cluster: cluster.metadata.name };
  const occasion = written.metadata.resourceVersion;
  if (finding.status === "True") {
    if (before !== "True") await emit({ name: "cluster.ready", data, occasion });
  } else if (before === "True" || before === undefined) {
    const { reason, message } = finding;
    await emit({ name: "cluster.unreachable", data: { ...data, reason, message }, occasion });
  }
  await view.echo(written, cluster.metadata.resourceVersion, signal);
}
