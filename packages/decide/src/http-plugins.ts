import type { Cluster, PolicyRules, Webhook } from "@skerry/api";
import type { Amounts, KubeObject } from "@skerry/kube";

/** The object that is being scheduled. */
export interface Unit {
  readonly source: KubeObject;
  readonly rules: PolicyRules;
  readonly replicas: number | undefined;
  /** Of one replica. */
  readonly requests: Amounts;
  readonly current: readonly { name: string; replicas?: number | undefined }[];
}

type Call<Members, Answer> = (
  hook: Webhook,
  unit: Unit,
  members: Members,
  signal: AbortSignal,
) => Promise<Answer>;

/** A call answers in full, or throws. */
export interface HttpPlugins {
  /** Whether each member may be used. */
  readonly filter: Call<readonly Cluster[], ReadonlyMap<string, boolean>>;
  /** Each member's score, on the plug-in's own scale and without its weight. */
  readonly score: Call<readonly Cluster[], ReadonlyMap<string, number>>;
  /** The members to use, in the plug-in's order. */
  readonly select: Call<readonly { cluster: Cluster; score: number }[], readonly string[]>;
}

/** For whoever asks only what the built-in plug-ins think. */
export const AGREEABLE: HttpPlugins = {
  filter: async (_hook, _unit, clusters) => new Map(clusters.map(({ metadata }) => [metadata.name, true])),
  score: async () => new Map(),
  select: async (_hook, _unit, scored) => scored.map(({ cluster }) => cluster.metadata.name),
};
