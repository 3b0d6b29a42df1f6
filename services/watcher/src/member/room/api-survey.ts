import type { ServedApi } from "@skerry/bus";
import { hasCode, type Kube, parseJson } from "@skerry/kube";
import * as z from "zod";

const SILENCE_MS = 10_000;
const AGGREGATED_OR_PLAIN = [
  ...["v2", "v2beta1"].map((v) => `application/json;g=apidiscovery.k8s.io;v=${v};as=APIGroupDiscoveryList`),
  "application/json",
].join(",");

const Version = z.object({
  version: z.string(),
  freshness: z.string().optional(),
  resources: z.array(z.object({ responseKind: z.object({ kind: z.string() }).nullish() })).nullish(),
});
const Group = z.object({
  metadata: z.object({ name: z.string().optional() }),
  versions: z.array(Version).nullish(),
});
const Root = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("APIGroupDiscoveryList"), items: z.array(Group) }),
  z.object({ kind: z.literal("APIVersions"), versions: z.array(z.string()) }),
  z.object({
    kind: z.literal("APIGroupList"),
    groups: z.array(z.object({ versions: z.array(z.object({ groupVersion: z.string() })) })),
  }),
]);

export interface Answer extends ServedApi {
  /** False if it did not answer, and `kinds` may lack some or all. */
  readonly current: boolean;
}

/** Asks what a cluster serves. Where it has aggregated discovery, asking again fetches only what changed. */
export class ApiSurvey {
  readonly #kube: Kube;
  readonly #accept: string;
  readonly #last = new Map<string, { etag: string; answers: readonly Answer[] }>();

  constructor(kube: Kube, accept = AGGREGATED_OR_PLAIN) {
    this.#kube = kube;
    this.#accept = accept;
  }

  async ask(signal: AbortSignal): Promise<Answer[]> {
    // A server that is starting answers before it has read its CRDs.
    await this.#kube.transport.request({ path: "/readyz", silenceMs: SILENCE_MS }, signal);
    return [...(await this.#askRoot("/api", signal)), ...(await this.#askRoot("/apis", signal))];
  }

  async #askRoot(path: string, signal: AbortSignal): Promise<readonly Answer[]> {
    const last = this.#last.get(path);
    const call = { path, accept: this.#accept, ifNoneMatch: last?.etag, silenceMs: SILENCE_MS };
    try {
      const { body, headers } = await this.#kube.transport.open(call, signal);
      const root = Root.parse(parseJson(await body.text()));
      if (root.kind === "APIVersions") return await this.#askEach(root.versions, signal);
      if (root.kind === "APIGroupList") {
        const versions = root.groups.flatMap((group) => group.versions.map((v) => v.groupVersion));
        return await this.#askEach(versions, signal);
      }
      const answers = root.items.flatMap(answersOf);
      if (typeof headers["etag"] === "string") this.#last.set(path, { etag: headers["etag"], answers });
      return answers;
    } catch (error) {
      if (last && hasCode(error, 304)) return last.answers;
      throw error;
    }
  }

  #askEach(apiVersions: readonly string[], signal: AbortSignal): Promise<Answer[]> {
    const ask = async (apiVersion: string): Promise<Answer> => {
      const resources = await this.#kube.discovery.resourcesIn(apiVersion, signal).catch(() => undefined);
      signal.throwIfAborted();
      return {
        apiVersion,
        kinds: resources?.map(({ kind }) => kind) ?? [],
        current: resources !== undefined,
      };
    };
    return Promise.all(apiVersions.map(ask));
  }
}

function answersOf({ metadata: { name }, versions }: z.infer<typeof Group>): Answer[] {
  return (versions ?? []).map(({ version, freshness, resources }) => ({
    apiVersion: name ? `${name}/${version}` : version,
    kinds: (resources ?? []).flatMap(({ responseKind }) => responseKind?.kind || []),
    current: freshness !== "Stale",
  }));
}

/** Sorted, so that the same APIs make the same record. One that did not answer keeps what it had. */
export function servedOf(answers: readonly Answer[], before: readonly ServedApi[]): ServedApi[] {
  const had = new Map(before.map(({ apiVersion, kinds }) => [apiVersion, kinds]));
  return answers
    .map(({ apiVersion, kinds, current }) => ({
      apiVersion,
      kinds: [...new Set(current ? kinds : (had.get(apiVersion) ?? kinds))].sort(),
    }))
    .filter(({ kinds }) => kinds.length > 0)
    .sort((a, b) => (a.apiVersion < b.apiVersion ? -1 : 1));
}
