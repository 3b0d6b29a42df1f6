import { dateFindings } from "@skerry/api";
import { sameJson } from "@skerry/kube";
import type { Context } from "@skerry/runtime";
import type { MemberView } from "./member-view.ts";
import type { Readiness } from "./readiness.ts";

/** A busy member's room changes all the time. Nothing else in the status is held back. */
const RESOURCES_SPACING_MS = 10_000;

/** How long the member's resources must yet stay as they are recorded. */
export const resourcesDueIn = ({ resourcesWrittenAt }: MemberView): number =>
  resourcesWrittenAt + RESOURCES_SPACING_MS - performance.now();

/** Writes one Cluster's status. What is not known stays as it is recorded. */
export async function reportCluster(
  context: Context,
  readiness: Readiness,
  name: string,
  member: MemberView,
  signal: AbortSignal,
): Promise<void> {
  const { hub, view } = context;
  const cluster = view.trusted && view.cluster(name);
  const finding = readiness.judge(member) && readiness.of(name);
  if (!cluster || !finding) return;

  const recorded = cluster.status;
  const health = member.heard?.health;
  const resources = resourcesDueIn(member) > 0 ? undefined : member.room.resources();
  const status = {
    kubernetesVersion: health?.ready ? health.kubernetesVersion : recorded?.kubernetesVersion,
    agentVersion: health?.ready ? health.agentVersion : recorded?.agentVersion,
    conditions: dateFindings([finding], recorded?.conditions, new Date()),
    resources: resources ?? recorded?.resources,
    apis: member.room.apis() ?? recorded?.apis,
  };
  if (sameJson(status, recorded)) return;

  const written = await hub.setStatus(cluster, status, signal);
  if (!sameJson(status.resources, recorded?.resources)) member.resourcesWrittenAt = performance.now();
  await view.echo(written, cluster.metadata.resourceVersion, signal);
}
