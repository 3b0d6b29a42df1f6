/** When a copy of a built-in workload has rolled out, by the tests that `kubectl rollout status` makes. */
import { type KubeObject, valueAt } from "@skerry/kube";
import type { Health, Report } from "../interpreter.ts";
import { conditionIn, countIn, holdsIn, isObserved } from "../status-fields.ts";

function replicated(report: Report, isUpdated: boolean): Health {
  const { status, replicas = 0 } = report;
  const available = isObserved(report) ? countIn(status, "availableReplicas") : 0;
  if (isObserved(report) && isUpdated && available >= replicas && countIn(status, "replicas") === replicas)
    return { state: "Ready", available };

  const [failure, progress] = [conditionIn(status, "ReplicaFailure"), conditionIn(status, "Progressing")];
  const stalled = progress?.status === "False" ? progress.message : undefined;
  return { state: "Progressing", available, message: failure?.status === "True" ? failure.message : stalled };
}

export const replicaSetHealth = (report: Report): Health => replicated(report, true);

export const deploymentHealth = (report: Report): Health =>
  replicated(report, countIn(report.status, "updatedReplicas") >= (report.replicas ?? 0));

export function statefulSetHealth(report: Report, { spec }: KubeObject): Health {
  const due = (report.replicas ?? 0) - countIn(spec, "updateStrategy", "rollingUpdate", "partition");
  return replicated(report, updatesOnDelete(spec) || countIn(report.status, "updatedReplicas") >= due);
}

export function daemonSetHealth(report: Report, { spec }: KubeObject): Health {
  const everywhere = (field: string) =>
    countIn(report.status, field) >= countIn(report.status, "desiredNumberScheduled");
  const isUpdated = updatesOnDelete(spec) || everywhere("updatedNumberScheduled");
  return {
    state: isObserved(report) && isUpdated && everywhere("numberAvailable") ? "Ready" : "Progressing",
  };
}

const updatesOnDelete = (spec: unknown) => valueAt(spec, "updateStrategy", "type") === "OnDelete";

export function jobHealth({ status }: Report): Health {
  if (holdsIn(status, "Failed")) return { state: "Failed", message: conditionIn(status, "Failed")?.message };
  return { state: holdsIn(status, "Complete") ? "Complete" : "Progressing" };
}

export function podHealth({ status }: Report): Health {
  const [phase, said] = [valueAt(status, "phase"), valueAt(status, "message")];
  if (phase === "Succeeded") return { state: "Complete" };
  if (phase === "Failed") return { state: "Failed", message: typeof said === "string" ? said : undefined };
  if (holdsIn(status, "Ready")) return { state: "Ready" };
  return { state: "Progressing", message: conditionIn(status, "PodScheduled")?.message || undefined };
}
