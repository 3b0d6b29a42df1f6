import * as z from "zod";
import { hasCode, KindNotServed } from "./api-error.ts";
import { groupKindOf } from "./key.ts";
import type { Kind } from "./object.ts";
import { SharedWork } from "./shared-work.ts";
import type { Transport } from "./transport.ts";

/** An aggregated API that is down must not hold up the others for long. */
const SILENCE_MS = 10_000;

const Version = z.object({ groupVersion: z.string() });
const Groups = z.object({
  groups: z.array(z.object({ name: z.string(), versions: z.array(Version), preferredVersion: Version })),
});
const Resources = z.object({
  resources: z
    .array(
      z.object({
        name: z.string(),
        kind: z.string(),
        namespaced: z.boolean(),
        verbs: z.array(z.string()).nullish(),
        shortNames: z.array(z.string()).optional(),
      }),
    )
    .nullish(),
});

export interface Resource extends Kind {
  readonly plural: string;
  readonly namespaced: boolean;
  readonly verbs: readonly string[];
  readonly shortNames: readonly string[];
}

export interface Survey {
  /** Each kind once, in the best version that serves it. */
  readonly resources: readonly Resource[];
  /** Groups that did not answer. Nothing may be concluded about their kinds. */
  readonly failed: readonly { readonly group: string; readonly error: unknown }[];
}

const CORE = { name: "", versions: [], preferredVersion: { groupVersion: "v1" } };

const bestFirst = ({ preferredVersion, versions }: z.infer<typeof Groups>["groups"][number]) => [
  ...new Set([preferredVersion, ...versions].map(({ groupVersion }) => groupVersion)),
];

export const rootOf = (apiVersion: string): string =>
  apiVersion.includes("/") ? `/apis/${apiVersion}` : `/api/${apiVersion}`;

/** What one cluster serves. */
export class Discovery {
  readonly #transport: Transport;
  readonly #known = new Map<string, readonly Resource[]>();
  readonly #asking = new SharedWork<readonly Resource[]>();

  constructor(transport: Transport) {
    this.#transport = transport;
  }

  /** Only hits are remembered, so a CRD is found as soon as it is served. */
  async resolve({ apiVersion, kind }: Kind, signal: AbortSignal): Promise<Resource> {
    const find = (resources: readonly Resource[] | undefined) => resources?.find((r) => r.kind === kind);
    const resource = find(this.#known.get(apiVersion)) ?? find(await this.resourcesIn(apiVersion, signal));
    if (!resource) throw new KindNotServed({ apiVersion, kind });
    return resource;
  }

  /** A kind such as `Ingress.networking.k8s.io`, in the best version that serves it. Undefined if none does. */
  async find(groupKind: string, signal: AbortSignal): Promise<Resource | undefined> {
    const isIt = (resource: Resource) => groupKindOf(resource) === groupKind;
    const known = [...this.#known.values()].flat().find(isIt);
    if (known) return known;

    const group = groupKind.split(".").slice(1).join(".");
    const { groups } = Groups.parse(await this.#transport.request({ path: "/apis" }, signal));
    for (const version of [CORE, ...groups].filter(({ name }) => name === group).flatMap(bestFirst)) {
      const found = (await this.resourcesIn(version, signal)).find(isIt);
      if (found) return found;
    }
    return undefined;
  }

  forget({ apiVersion }: Kind): void {
    this.#known.delete(apiVersion);
  }

  async survey(signal: AbortSignal): Promise<Survey> {
    const { groups } = Groups.parse(await this.#transport.request({ path: "/apis" }, signal));
    const failed: Survey["failed"][number][] = [];

    const served = await Promise.all(
      [CORE, ...groups].map(async (group) => {
        try {
          return (
            await Promise.all(bestFirst(group).map((version) => this.resourcesIn(version, signal)))
          ).flat();
        } catch (error) {
          signal.throwIfAborted();
          failed.push({ group: group.name, error });
          return [];
        }
      }),
    );
    const best = new Map<string, Resource>();
    for (const resource of served.flat()) {
      if (!best.has(groupKindOf(resource))) best.set(groupKindOf(resource), resource);
    }
    return { resources: [...best.values()], failed };
  }

  /** Always asks the server. */
  resourcesIn(apiVersion: string, signal: AbortSignal): Promise<readonly Resource[]> {
    return this.#asking.join(apiVersion, () => this.#fetch(apiVersion, this.#transport.closed), signal);
  }

  async #fetch(apiVersion: string, signal: AbortSignal): Promise<readonly Resource[]> {
    const answer = await this.#transport
      .request({ path: rootOf(apiVersion), silenceMs: SILENCE_MS }, signal)
      .catch((error: unknown) => {
        if (hasCode(error, 404)) return {};
        throw error;
      });
    const resources = (Resources.parse(answer).resources ?? [])
      .filter(({ name }) => !name.includes("/"))
      .map(({ name, kind, namespaced, verbs, shortNames }) => ({
        apiVersion,
        kind,
        plural: name,
        namespaced,
        verbs: verbs ?? [],
        shortNames: shortNames ?? [],
      }));
    this.#known.set(apiVersion, resources);
    return resources;
  }
}
