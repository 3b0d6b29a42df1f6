import { unlessEmpty } from "@skerry/kube";
import * as z from "zod";
import { type Draft, draftOf, type PropagationSpec, type Source, specOf } from "../draft.ts";
import type { Field } from "../findings.ts";
import { Strings, Text, type Toleration } from "../shared-schemas.ts";
import { Placement, placementOf } from "./placement.ts";
import { Selector, selectorsOf } from "./selectors.ts";

const Spec = z.object({
  resourceSelectors: z.array(Selector).min(1),
  /** Deprecated, and read by nothing. */
  association: z.boolean().optional(),
  propagateDeps: z.boolean().optional(),
  placement: Placement.prefault({}),
  priority: z.int32().default(0),
  preemption: z.enum(["Always", "Never"]).optional(),
  dependentOverrides: Strings,
  schedulerName: Text,
  failover: z
    .object({
      application: z.unknown().optional(),
      cluster: z.object({ purgeMode: Text, statePreservation: z.unknown().optional() }).optional(),
    })
    .optional(),
  conflictResolution: z.enum(["Abort", "Overwrite"]).optional(),
  activationPreference: z.literal("Lazy").optional(),
  suspension: z
    .object({
      dispatching: z.boolean().optional(),
      dispatchingOnClusters: z.object({ clusterNames: Strings }).optional(),
    })
    .optional(),
  preserveResourcesOnDeletion: z.boolean().optional(),
  schedulePriority: z.unknown().optional(),
});
type Spec = z.infer<typeof Spec>;

/** In Karmada any namespaced policy beats any cluster-scoped one. In Skerry only a priority can say that. */
const SCOPE_GAP = 1_000_000;
const AWAY_TAINTS = ["cluster.karmada.io/not-ready", "cluster.karmada.io/unreachable"];
/** Kinds that name nothing which could follow them. */
const WITHOUT_DEPENDENCIES =
  /^(ConfigMap|Secret|Service|Namespace|CustomResourceDefinition|.*Role(Binding)?)$/;

export function karmadaPropagation(source: Source): Draft<PropagationSpec>[] {
  const spec = specOf(source, Spec);
  const field = source.root.at("spec");
  const resourceSelectors = selectorsOf(spec.resourceSelectors, source);
  const placement = placementOf(spec.placement, field.at("placement"));
  const tolerations = spec.placement.clusterTolerations;
  const failover = failoverOf(spec, field);
  const priority = priorityOf(spec.priority, source.isClusterScoped, field.at("priority"));
  reportRest(spec, field);

  if (spec.suspension?.dispatching || spec.suspension?.dispatchingOnClusters?.clusterNames.length) {
    const instead =
      "Remove it, and annotate the objects with skerry.dev/suspend. Until then the policy is left out.";
    field.at("suspension").gap("Skerry suspends objects and members, not policies", instead);
    return [];
  }
  if (!placement || resourceSelectors.length === 0) return [];
  if (placement.mode === "Divide" && resourceSelectors.some(({ kind }) => kind === "StatefulSet")) {
    field
      .at("placement", "replicaScheduling")
      .note(
        "Skerry gives each member its own ordinals, so a running StatefulSet is renumbered in all but one.",
      );
  }
  return [
    draftOf<PropagationSpec>(source, {
      resourceSelectors,
      priority,
      ...placement,
      tolerations: unlessEmpty(tolerations.filter((toleration) => !isForAway(toleration))),
      applyPolicy: spec.activationPreference && "ApplyLater",
      failover,
      conflictResolution: spec.conflictResolution === "Overwrite" ? "Adopt" : undefined,
    }),
  ];
}

function priorityOf(priority: number, isClusterScoped: boolean, field: Field): number | undefined {
  if ((isClusterScoped ? priority : -priority) >= SCOPE_GAP / 2) {
    const reason = "is too far from 0 to keep namespaced policies ahead of cluster-scoped ones";
    field.gap(reason, `Keep it within ${SCOPE_GAP / 2 - 1} of 0.`);
  }
  return (isClusterScoped ? priority - SCOPE_GAP : priority) || undefined;
}

const isForAway = ({ key = "" }: Toleration) => AWAY_TAINTS.includes(key);
const isForAll = ({ key, operator }: Toleration) => !key && operator === "Exists";

/** Karmada taints a member that is away, so a toleration's time is how long a fail-over waits. */
function failoverOf({ failover, placement }: Spec, field: Field): PropagationSpec["failover"] {
  if (failover?.application) {
    const instead = "Use autoMigration for replicas that cannot be scheduled, and failover for lost members.";
    field.at("failover", "application").gap("Skerry does not move a workload for being unhealthy", instead);
  }
  const cluster = field.at("failover", "cluster");
  if (failover?.cluster?.purgeMode === "Directly") {
    const instead = "Leave fail-over off for what must never run twice.";
    return cluster.at("purgeMode").gap("Skerry starts the new copy before it removes the old", instead);
  }
  if (failover?.cluster?.statePreservation) {
    const instead = "Keep that state where every member can read it.";
    cluster.at("statePreservation").gap("Skerry hands no status on to the new copy", instead);
  }

  const borne = placement.clusterTolerations.filter(
    (toleration) =>
      (isForAway(toleration) || isForAll(toleration)) && (toleration.effect ?? "NoExecute") === "NoExecute",
  );
  if (borne.length === 0 && !failover?.cluster) return undefined;
  const seconds =
    borne.length === 0
      ? 60
      : Math.min(...borne.map(({ tolerationSeconds = Infinity }) => Math.max(0, tolerationSeconds)));
  if (seconds === Infinity) return undefined;
  (borne.length === 0 ? cluster : field.at("placement", "clusterTolerations")).note(
    `became a fail-over after ${seconds}s. Remove failover if Karmada ran without its Failover gate.`,
  );
  return { after: `${seconds}s` };
}

function reportRest(spec: Spec, field: Field): void {
  const keepBack = 'Annotate what must not follow with skerry.dev/follow: "false".';
  if (spec.propagateDeps === false) {
    field.at("propagateDeps").gap("in Skerry what a workload names always follows it", keepBack);
  } else if (
    !spec.propagateDeps &&
    spec.resourceSelectors.some(({ kind }) => !WITHOUT_DEPENDENCIES.test(kind))
  ) {
    field.at("propagateDeps").note(`is off, but in Skerry what a workload names follows it. ${keepBack}`);
  }
  if (spec.dependentOverrides.length > 0) {
    const instead = "Label the objects with skerry.dev/override-policy, which makes them wait for one.";
    field.at("dependentOverrides").gap("a policy cannot wait for overrides", instead);
  }
  if (spec.schedulerName && spec.schedulerName !== "default-scheduler") {
    const instead = "Put the other's logic into an HTTP plug-in of a SchedulerProfile.";
    field.at("schedulerName").gap("Skerry has one scheduler", instead);
  }
  if (spec.preserveResourcesOnDeletion) {
    const instead = "Delete the objects with --cascade=orphan.";
    field.at("preserveResourcesOnDeletion").gap("Skerry deletes the copies that it made", instead);
  }
  if (spec.schedulePriority) {
    const instead = "Set priorityClassName in the pods, for the members' own schedulers.";
    field.at("schedulePriority").gap("Skerry's scheduler has no priorities among workloads", instead);
  }
}
