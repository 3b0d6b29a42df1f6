import { type Placement, travels } from "@skerry/api";
import { dependencyKey } from "@skerry/interpret";
import { hasCode, keyOf, type Kube, type KubeObject, refOf, splitKey } from "@skerry/kube";
import type { Decided, Subject } from "@skerry/decide";
import { inBatches } from "../batches.ts";

/**
 * Previews the subjects together with all on the hub that follows them, or did. What follows is known
 * only from a decision, so each that names something new calls for another.
 */
export async function withDependencies<Item extends Subject & { readonly decision: Decided }>(
  hub: Kube,
  subjects: readonly Subject[],
  placed: ReadonlyMap<string, Placement>,
  preview: (subjects: readonly Subject[]) => Promise<Item[]>,
  signal: AbortSignal,
): Promise<Item[]> {
  const all = [...subjects];
  const asked = new Set(all.map(({ source }) => keyOf(refOf(source))));
  for (;;) {
    const outcomes = await preview(all);
    const named = outcomes.flatMap(({ source, previous, decision }) =>
      [...(previous?.dependencies ?? []), ...(decision.spec?.dependencies ?? [])].map(({ kind, name }) =>
        dependencyKey(source.metadata.namespace, kind, name),
      ),
    );
    const unknown = [...new Set(named)].filter((key) => !asked.has(key));
    for (const key of unknown) asked.add(key);

    const found = (await inBatches(unknown, (key) => sourceAt(hub, key, signal))).filter(
      (source) => source !== undefined,
    );
    if (found.length === 0) return outcomes;
    all.push(...found.map((source) => ({ source, previous: placed.get(keyOf(refOf(source)))?.spec })));
  }
}

async function sourceAt(hub: Kube, key: string, signal: AbortSignal): Promise<KubeObject | undefined> {
  const { groupKind, namespace, name } = splitKey(key);
  const resource = await hub.discovery.find(groupKind, signal);
  if (!resource || resource.namespaced !== (namespace !== "")) return undefined;
  const { apiVersion, kind } = resource;
  const source = await hub
    .get({ apiVersion, kind, name, ...(namespace && { namespace }) }, signal)
    .catch((error: unknown) => {
      // A user may plan for a workload whose Secrets they cannot read. They are taken to be there.
      if (hasCode(error, 403))
        return { apiVersion, kind, metadata: { name, namespace, uid: "", resourceVersion: "" } };
      throw error;
    });
  return source && travels(source) && !("deletionTimestamp" in source.metadata) ? source : undefined;
}
