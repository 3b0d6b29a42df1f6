import { compareRevisions } from "@skerry/api";
import { keyOf, type Kube, type KubeObject, refOf, watch } from "@skerry/kube";
import { KindRecords, type Recipe } from "./kind-records.ts";
import { KindProgress, type Notebook } from "./progress.ts";

export interface Publication<Value, Memo> extends Recipe<Value, Memo> {
  readonly kube: Kube;
  readonly notebook: Notebook;
  /** The bus now holds the whole collection. */
  listed(): Promise<void>;
  /** The watch tries again unless this throws. */
  failed(error: unknown): Promise<void>;
}

/** Keeps the bus equal to one collection until the signal aborts, going on from an earlier watcher where it can. */
export async function publishKind<Value, Memo>(publication: Publication<Value, Memo>, signal: AbortSignal) {
  const { kube, collection } = publication;
  const records = new KindRecords(publication);
  const progress = new KindProgress(publication.notebook, collection, records);

  try {
    const missed = await progress.missed(kube, signal);
    for (const { object, exists } of missed?.changes.values() ?? []) {
      if (!signal.aborted) await records.accept(object, exists);
    }
    await records.flush();
    if (missed && !signal.aborted) {
      progress.reached(missed.last);
      await publication.listed();
    }

    const after = missed?.last.metadata.resourceVersion;
    let list: { unseen: Set<string>; newest?: KubeObject } | undefined;
    for await (const event of watch(kube, { ...collection, after }, signal)) {
      if (signal.aborted) break;
      switch (event.type) {
        case "listing":
          await progress.forget();
          list = { unseen: new Set(records.keys()) };
          break;
        case "present":
        case "deleted": {
          const { object } = event;
          const writing = records.accept(object, event.type === "present");
          if (list) {
            list.unseen.delete(keyOf(refOf(object)));
            list.newest = newerOf(object, list.newest);
          } else progress.reached(object);
          await writing;
          break;
        }
        case "listed":
          for (const key of list?.unseen ?? []) await records.remove(key);
          await records.flush();
          if (list?.newest) progress.reached(list.newest);
          list = undefined;
          await publication.listed();
          break;
        case "failed":
          await publication.failed(event.error);
          break;
      }
    }
  } finally {
    progress.stop();
  }
  await records.flush();
}

const newerOf = (a: KubeObject, b: KubeObject | undefined) =>
  b && compareRevisions(b.metadata.resourceVersion, a.metadata.resourceVersion) > 0 ? b : a;
