import { posix } from "node:path";
import type { Cluster, Webhook } from "@skerry/api";
import type { HttpPlugins, Unit } from "@skerry/decide";
import { isAllowed } from "@skerry/runtime";
import { type AnswerReader, quote, readNames, readScore, readSelected } from "./answers.ts";
import { Connection } from "./connection.ts";
import { WebhookFailure } from "./failure.ts";
import { federatedClusterOf, schedulingUnitOf } from "./requests.ts";

type Stage = "filterPath" | "scorePath" | "selectPath";
type Ask<Value> = (request: unknown) => Promise<Value>;

/** Calls HTTP plug-ins that speak KubeAdmiral's v1alpha1 protocol. */
export class Webhooks implements HttpPlugins {
  readonly #allowed: readonly string[];
  readonly #now: () => number;
  readonly #connections = new Map<string, Connection>();

  /** @param allowed The operator's URL prefixes. An empty list allows nothing. */
  constructor(allowed: readonly string[], now = () => performance.now()) {
    this.#allowed = allowed;
    this.#now = now;
  }

  filter(hook: Webhook, unit: Unit, clusters: readonly Cluster[], signal: AbortSignal) {
    return this.#round(hook, "filterPath", readSelected, (ask) => askEach(ask, unit, clusters), signal);
  }

  score(hook: Webhook, unit: Unit, clusters: readonly Cluster[], signal: AbortSignal) {
    return this.#round(hook, "scorePath", readScore, (ask) => askEach(ask, unit, clusters), signal);
  }

  async select(
    hook: Webhook,
    unit: Unit,
    scored: readonly { cluster: Cluster; score: number }[],
    signal: AbortSignal,
  ): Promise<string[]> {
    const request = {
      schedulingUnit: schedulingUnitOf(unit),
      // A plug-in decodes a score into an int64, and would refuse a fraction.
      clusterScores: scored.map(({ cluster, score }) => ({
        cluster: federatedClusterOf(cluster),
        score: Math.round(score),
      })),
    };
    const names = await this.#round(hook, "selectPath", readNames, (ask) => ask(request), signal);

    const offered = new Set(scored.map(({ cluster }) => cluster.metadata.name));
    const stranger = names.find((name) => !offered.has(name));
    if (stranger !== undefined) {
      throw new WebhookFailure(hook, `it selected ${quote(stranger)}, which was not offered`);
    }
    return [...new Set(names)];
  }

  async close(): Promise<void> {
    await Promise.all([...this.#connections.values()].map((connection) => connection.close()));
  }

  async #round<Value, Result>(
    hook: Webhook,
    stage: Stage,
    read: AnswerReader<Value>,
    work: (ask: Ask<Value>) => Promise<Result>,
    signal: AbortSignal,
  ): Promise<Result> {
    const url = this.#urlOf(hook, stage);
    return this.#connectionTo(hook).round(
      (post) =>
        work(async (request) => {
          const answer = read(await post(url, request));
          if ("failure" in answer) throw new WebhookFailure(hook, answer.failure);
          return answer.value;
        }),
      signal,
    );
  }

  #urlOf(hook: Webhook, stage: Stage): URL {
    const path = hook[stage];
    if (path === undefined) throw new WebhookFailure(hook, `it has no ${stage}`);
    if (!URL.canParse(hook.urlPrefix)) throw new WebhookFailure(hook, "its urlPrefix is not a URL");
    const url = new URL(hook.urlPrefix);
    url.pathname = posix.join(url.pathname, path);
    if (!isAllowed(url.href, this.#allowed)) {
      throw new WebhookFailure(hook, `the scheduler's --allow-urls does not cover its ${stage}`);
    }
    return url;
  }

  /** An edited hook gets a new connection. The old one's sockets close when they have been idle. */
  #connectionTo(hook: Webhook): Connection {
    const key = JSON.stringify([hook.name, hook.urlPrefix, hook.httpTimeout, hook.caData]);
    const connection = this.#connections.get(key) ?? new Connection(hook, this.#now);
    this.#connections.set(key, connection);
    return connection;
  }
}

async function askEach<Value>(ask: Ask<Value>, unit: Unit, clusters: readonly Cluster[]) {
  const schedulingUnit = schedulingUnitOf(unit);
  const answers = clusters.map(async (cluster) => {
    const answer = await ask({ schedulingUnit, cluster: federatedClusterOf(cluster) });
    return [cluster.metadata.name, answer] as const;
  });
  return new Map(await Promise.all(answers));
}
