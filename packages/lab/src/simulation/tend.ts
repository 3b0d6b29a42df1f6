import { type Collection, hasCode, type Kube, type KubeObject, messageOf, watch } from "@skerry/kube";

const RETRY_MS = 2000;

export interface Tender {
  readonly collection: Collection;
  present(object: KubeObject, signal: AbortSignal): Promise<unknown>;
  deleted?(object: KubeObject): void;
}

/**
 * Shows the tender every object, and each change, until the signal aborts. A failure is retried by listing
 * again a little later; meanwhile the other objects are served, so one that always fails holds up nothing.
 */
export async function tend(kube: Kube, tender: Tender, signal: AbortSignal): Promise<void> {
  const complain = (error: unknown) => console.error(`${tender.collection.kind}: ${messageOf(error)}`);

  while (!signal.aborted) {
    const relist = new AbortController();
    let retry: NodeJS.Timeout | undefined;
    for await (const event of watch(kube, tender.collection, AbortSignal.any([signal, relist.signal]))) {
      if (event.type === "failed") complain(event.error);
      if (event.type === "deleted") tender.deleted?.(event.object);
      if (event.type !== "present") continue;
      try {
        await tender.present(event.object, signal);
      } catch (error) {
        // The object has changed or gone, and the watch is about to say so.
        if (signal.aborted || hasCode(error, 404, 409)) continue;
        complain(error);
        retry ??= setTimeout(() => relist.abort(), RETRY_MS).unref();
      }
    }
  }
}
