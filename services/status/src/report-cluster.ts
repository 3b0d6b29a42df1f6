import { type Cluster, conditionOf, dateFindings, type Finding } from "@skerry/api";
import type { Health } from "@skerry/bus";
import { sameJson } from "@skerry/kube";
import type { Context, Fleet, Result } from "@skerry/runtime";
import type { MemberView } from "./member-view.ts";

/** Long enough for a watcher that was killed to be replaced. */
const SILENCE_MS = 20_000;

/** Writes each Cluster's status from its watcher's reports, or from their absence. */
export class ClusterReporter {
  readonly #context: Context;
  readonly #members: Fleet<MemberView>;
  #trustedAt = performance.now();

  constructor(context: Context, members: Fleet<MemberView>, signal: AbortSignal) {
    this.#context = context;
    this.#members = members;
    // While the hub was away, the watcher could not have started on a member. That time does not count.
    let known = context.view.trusted;
    context.view.fleetChanges.listen(() => {
      if (context.view.trusted !== known)
        [known, this.#trustedAt] = [context.view.trusted, performance.now()];
    }, signal);
  }

  async reconcile(name: string, signal: AbortSignal): Promise<Result> {
    const cluster = this.#context.view.trusted && this.#context.view.cluster(name);
    const member = this.#members.get(name);
    if (!cluster || !member) return;

    const ms =
      Math.max(member.heard?.at ?? member.openedAt, this.#trustedAt) + SILENCE_MS - performance.now();
    if (ms <= 0) return this.#write(cluster, undefined, signal);
    const fresh = member.heard && performance.now() - member.heard.at < SILENCE_MS;
    if (fresh) await this.#write(cluster, member.heard?.health, signal);
    return { kind: "wait", ms };
  }

  async #write(cluster: Cluster, health: Health | undefined, signal: AbortSignal): Promise<void> {
    const { hub, view, emit } = this.#context;
    const finding = readinessOf(health);
    const before = conditionOf(cluster.status?.conditions, "Ready");
    // One outage gives many different errors, and the first is enough.
    const message = before?.reason === finding.reason ? before.message : finding.message;
    const status = {
      kubernetesVersion: health?.ready ? health.kubernetesVersion : cluster.status?.kubernetesVersion,
      conditions: dateFindings([{ ...finding, message }], cluster.status?.conditions, new Date()),
    };
    if (sameJson(status, cluster.status)) return;

    const written = await hub.setStatus(cluster, status, signal);
    const data = { cluster: cluster.metadata.name };
    const occasion = written.metadata.resourceVersion;
    if (finding.status === "True" && before?.status !== "True")
      await emit({ name: "cluster.ready", data, occasion });
    if (finding.status !== "True" && (!before || before.status === "True")) {
      await emit({
        name: "cluster.unreachable",
        data: { ...data, reason: finding.reason, message },
        occasion,
      });
    }
    await view.echo(written, cluster.metadata.resourceVersion, signal);
  }
}

function readinessOf(health: Health | undefined): Finding {
  const type = "Ready";
  if (!health) {
    const message = `the watcher has not reported on it for ${SILENCE_MS / 1000} s`;
    return { type, status: "Unknown", reason: "Silent", message };
  }
  return health.ready
    ? { type, status: "True", reason: "Ready", message: "" }
    : { type, status: "False", reason: health.reason, message: health.message };
}
