import { unlessEmpty } from "@skerry/kube";
import * as z from "zod";
import { type Draft, draftOf, type PropagationSpec, type Source, specOf } from "../draft.ts";
import type { Field } from "../findings.ts";
import { Count, listOf, Text, Toleration } from "../shared-schemas.ts";
import { Choice, membersIn, propagationSelector } from "./selectors.ts";

const Preferences = z.object({
  weight: Count.optional(),
  minReplicas: Count.optional(),
  maxReplicas: Count.optional(),
  priority: z.int().optional(),
});

const Spec = Choice.extend({
  schedulingMode: z.enum(["Duplicate", "Divide"]),
  replicasStrategy: z.enum(["Spread", "Binpack"]).default("Spread"),
  placement: listOf(z.object({ cluster: z.string(), preferences: Preferences.default({}) })),
  tolerations: listOf(Toleration),
  maxClusters: Count.optional(),
  schedulingProfile: Text,
  disableFollowerScheduling: z.boolean().optional(),
  autoMigration: z
    .object({
      when: z.object({ podUnschedulableFor: Text }).optional(),
      keepUnschedulableReplicas: z.boolean().optional(),
    })
    .optional(),
  reschedulePolicy: z
    .object({
      disableRescheduling: z.boolean().optional(),
      rescheduleWhen: z
        .object({
          policyContentChanged: z.boolean().default(true),
          clusterJoined: z.boolean().optional(),
          clusterLabelsChanged: z.boolean().optional(),
          clusterAPIResourcesChanged: z.boolean().optional(),
        })
        .optional(),
      replicaRescheduling: z.object({ avoidDisruption: z.boolean().default(true) }).optional(),
    })
    .prefault({ rescheduleWhen: {} }),
});
type Spec = z.infer<typeof Spec>;

/** Skerry divides these. KubeAdmiral, with the type configs that it ships, divides only Deployments. */
const KEPT_WHOLE = [
  { apiVersion: "apps/v1", kind: "StatefulSet" },
  { apiVersion: "apps/v1", kind: "ReplicaSet" },
  { apiVersion: "v1", kind: "ReplicationController" },
  { apiVersion: "batch/v1", kind: "Job" },
];

export function kubeAdmiralPropagation(source: Source): Draft<PropagationSpec>[] {
  const spec = specOf(source, Spec);
  const field = source.root.at("spec");
  const listed = spec.placement.map(({ cluster }) => cluster);
  const members = membersIn(listed, spec, field);
  reportRest(spec, field);
  if (!members) return [];

  const { disableRescheduling, rescheduleWhen, replicaRescheduling } = spec.reschedulePolicy;
  const selector = propagationSelector(source);
  const whole: PropagationSpec = {
    resourceSelectors: [selector],
    mode: "Duplicate",
    clusters: members.clusters?.map((name) => ({ name })),
    clusterSelector: members.clusterSelector,
    tolerations: unlessEmpty(spec.tolerations),
    maxClusters: spec.maxClusters,
    schedulerProfile: spec.schedulingProfile,
    pinned: disableRescheduling || undefined,
    applyPolicy: disableRescheduling || rescheduleWhen?.policyContentChanged ? undefined : "ApplyLater",
  };
  if (spec.schedulingMode === "Duplicate") return [draftOf(source, whole)];

  const divided: PropagationSpec = {
    ...whole,
    mode: "Divide",
    strategy: spec.replicasStrategy === "Binpack" ? "Binpack" : undefined,
    clusters: members.clusters && sharesOf(members.clusters, spec),
    avoidDisruption: replicaRescheduling?.avoidDisruption === false ? false : undefined,
    autoMigration: spec.autoMigration && { after: spec.autoMigration.when?.podUnschedulableFor ?? "1m" },
  };
  const name = `${source.name}.whole`;
  field
    .at("schedulingMode")
    .note(
      `${name} duplicates StatefulSets, ReplicaSets and Jobs, as KubeAdmiral does. Drop it to divide them.`,
    );
  const resourceSelectors = KEPT_WHOLE.map((kind) => ({ ...kind, ...selector }));
  return [draftOf(source, divided), { ...draftOf(source, { ...whole, resourceSelectors }), name }];
}

function sharesOf(
  names: readonly string[],
  { placement, replicasStrategy }: Spec,
): PropagationSpec["clusters"] {
  const given = new Map(placement.map(({ cluster, preferences }) => [cluster, preferences]));
  const priorityOf = (name: string) => given.get(name)?.priority ?? 0;
  const packs = replicasStrategy === "Binpack";
  const isWeighted = !packs && placement.some(({ preferences }) => preferences.weight !== undefined);
  const ordered = packs ? names.toSorted().sort((a, b) => priorityOf(b) - priorityOf(a)) : names;
  return ordered.map((name) => {
    // Skerry would give 1 to a member without a weight.
    const { weight = 0, minReplicas, maxReplicas } = given.get(name) ?? {};
    return {
      name,
      weight: isWeighted ? weight : undefined,
      minReplicas: minReplicas || undefined,
      maxReplicas,
    };
  });
}

function reportRest(spec: Spec, field: Field): void {
  const { placement, maxClusters = Infinity, reschedulePolicy } = spec;
  const packs = spec.schedulingMode === "Divide" && spec.replicasStrategy === "Binpack";
  if (!packs && maxClusters < placement.length) {
    for (const [index, { preferences }] of placement.entries()) {
      if (!preferences.priority) continue;
      field
        .at("placement", index, "preferences", "priority")
        .gap(
          "Skerry ranks members in a fixed order only under Binpack",
          "List only the members that you prefer.",
        );
    }
  }
  if (spec.disableFollowerScheduling) {
    const instead = 'Annotate what must not follow with skerry.dev/follow: "false".';
    field.at("disableFollowerScheduling").gap("in Skerry what a workload names always follows it", instead);
  }
  if (spec.autoMigration?.keepUnschedulableReplicas) {
    const instead = "Run `skerry rebalance` when the member has room again.";
    field
      .at("autoMigration", "keepUnschedulableReplicas")
      .gap("Skerry leaves no extra replicas behind", instead);
  }
  if (spec.schedulingProfile) {
    field.at("schedulingProfile").note("objects wait until you write a SchedulerProfile of this name.");
  }
  const { clusterJoined, clusterLabelsChanged } = reschedulePolicy.rescheduleWhen ?? {};
  const goesByLabels = spec.clusterSelector !== undefined || spec.clusterAffinity.length > 0;
  const staysPut = (placement.length === 0 && !clusterJoined) || (goesByLabels && !clusterLabelsChanged);
  if (staysPut && !reschedulePolicy.disableRescheduling) {
    field
      .at("reschedulePolicy")
      .note(
        "Skerry follows members that join or are relabelled. Set pinned: true to keep objects where they are.",
      );
  }
}
