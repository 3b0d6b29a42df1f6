import { targetOf } from "@skerry/api";
import { messageOf } from "@skerry/kube";
import type { HttpPlugins } from "./http-plugins.ts";
import { type Replies, topicOf } from "./place/consultation.ts";
import { type Decided, type Decision, freeze, type Situation, startingPoint } from "./situation.ts";

export const PLUGIN_FAILED = "PluginFailed";

/**
 * Makes a decision, asking HTTP plug-ins as it needs them. `attempt` is called again after each reply,
 * since the world moves on meanwhile. A plug-in that fails postpones the decision.
 */
export async function conclude(
  attempt: (replies: Replies) => { situation: Situation; decision: Decision },
  webhooks: HttpPlugins,
  signal: AbortSignal,
): Promise<Decided | { readonly kind: "counting" }> {
  const replies = new Map<string, ReadonlyMap<string, number>>();
  for (;;) {
    const { situation, decision } = attempt(replies);
    if (decision.kind !== "ask") return decision;
    try {
      replies.set(topicOf(decision.question), await ask(webhooks, decision, signal));
    } catch (error) {
      signal.throwIfAborted();
      const spec = freeze(startingPoint(situation), PLUGIN_FAILED, messageOf(error));
      return { kind: "decided", spec, trace: decision.trace };
    }
  }
}

async function ask(
  webhooks: HttpPlugins,
  { question: { hook, stage, scored }, request }: Extract<Decision, { kind: "ask" }>,
  signal: AbortSignal,
): Promise<Map<string, number>> {
  const { workload, rules, before } = request;
  const unit = {
    source: workload.source,
    rules,
    replicas: workload.pod && workload.size,
    requests: workload.reading.needs?.requests ?? {},
    current: targetOf(before),
  };
  const clusters = scored.map(({ cluster }) => cluster);
  const eachBy = (valueOf: (name: string) => number) =>
    new Map(clusters.map(({ metadata: { name } }) => [name, valueOf(name)]));
  switch (stage) {
    case "filter": {
      const passed = await webhooks.filter(hook, unit, clusters, signal);
      return eachBy((name) => Number(passed.get(name) ?? false));
    }
    case "score": {
      const scores = await webhooks.score(hook, unit, clusters, signal);
      // As KubeAdmiral does, so that a plug-in may use any scale.
      const highest = Math.max(0, ...scores.values());
      return eachBy((name) =>
        highest > 0 ? Math.floor((100 * Math.max(0, scores.get(name) ?? 0)) / highest) : 0,
      );
    }
    case "select": {
      const selected = await webhooks.select(hook, unit, scored, signal);
      return eachBy((name) => Number(selected.includes(name)));
    }
  }
}
