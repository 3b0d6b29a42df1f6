/** The built-in workloads that are divided by rules of their own. */
import { groupKindOf, type Kind } from "@skerry/kube";

export const isDeployment = (kind: Kind): boolean => groupKindOf(kind) === "Deployment.apps";
export const isJob = (kind: Kind): boolean => groupKindOf(kind) === "Job.batch";

/** Its replicas have identities, which two parts of it must not share. */
export const hasOrdinals = (kind: Kind): boolean => groupKindOf(kind) === "StatefulSet.apps";
