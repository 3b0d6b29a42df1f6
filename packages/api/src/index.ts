export { type Condition, conditionOf, dateFindings, type Finding, timestampOf } from "./condition.ts";
export { crdOf } from "./crd.ts";
export type { Definition } from "./definition.ts";
export { definitions } from "./definitions.ts";
export { millisecondsOf } from "./duration.ts";
export { Cluster, clusterRef, clusters, isAway, type Resources } from "./kinds/cluster.ts";
export { HUB, Hub, hubs, recordedRestore } from "./kinds/hub.ts";
export { PendingRemoval, pendingRemovals } from "./kinds/pending-removal.ts";
export {
  clusterPlacements,
  type CopyStatus,
  isDecidedFor,
  isTiedTo,
  ownerUidOf,
  Placement,
  PLACEMENT_FINALIZER,
  placementRefFor,
  placements,
  type PlacementSpec,
  type PlacementStatus,
  type RemovalAction,
  Share,
  sourceRefOf,
  type Withdrawal,
} from "./kinds/placement.ts";
export {
  clusterPropagationPolicies,
  Policy,
  PolicyRules,
  propagationPolicies,
  type ResourceSelector,
} from "./kinds/propagation-policy.ts";
export {
  DEFAULT_PROFILE,
  type PluginName,
  type ProfileSpec,
  SchedulerProfile,
  schedulerProfiles,
  type Webhook,
} from "./kinds/scheduler-profile.ts";
export { describeTaint, Taint, tolerates } from "./kinds/taint.ts";
export { HUB_LABEL, MARK_ANNOTATIONS, Marks, marksOf, UNMARK, withMarks } from "./marks.ts";
export {
  API_VERSION,
  ClusterName,
  GROUP,
  hashedName,
  LAST_APPLIED,
  POLICY_LABEL,
  SERVICES,
  SYSTEM_NAMESPACE,
} from "./names.ts";
export {
  HUB_KEY,
  MemberCredential,
  MEMBERSHIP,
  Membership,
  readSecret,
  secretData,
  systemSecret,
} from "./system-secrets.ts";
export {
  editionOf,
  hasOrdinals,
  isCrd,
  holdsData,
  isDeployment,
  isNamespace,
  isSecret,
  namespaceKey,
  namespaceRef,
  replicasOf,
  schedulingInputsOf,
} from "./traits.ts";
export { isBuiltIn, isMadeByWorkloadController, kindTravels, travels } from "./travel.ts";
export { compareRevisions, compareVersions, epochOf, Version, versionOf } from "./version.ts";
