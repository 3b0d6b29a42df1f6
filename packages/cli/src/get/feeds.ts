/** What one cluster has to say about one kind: first its list, and for a watch each change. */
import {
  type Collection,
  type Form,
  hasCode,
  type Kube,
  pause,
  type Resource,
  unlessAway,
  watchAs,
} from "@skerry/kube";
import { isAboutCaller, warnAbout } from "../members/gaps.ts";
import { type Change, Changes } from "./changes.ts";
import type { Item } from "./forms.ts";

const RETRY_MS = 1000;

export interface Source {
  /** Absent for the hub. */
  readonly member?: string;
  readonly kube: Promise<Kube>;
  /** Undefined if the cluster has no such kind. */
  find(kube: Kube): Promise<Resource | undefined>;
}

export interface Question extends Omit<Collection, "apiVersion" | "kind"> {
  form(): Form<Item>;
}

export interface Entry extends Change {
  readonly member: string | undefined;
  readonly resource: Resource;
}

export type Feed = AsyncGenerator<Entry[], void>;

const collectionOf = (
  { apiVersion, kind }: Resource,
  { namespace, labelSelector, fieldSelector }: Question,
): Collection => ({ apiVersion, kind, namespace, labelSelector, fieldSelector });

export async function* listOf(source: Source, question: Question, signal: AbortSignal): Feed {
  const { member } = source;
  const kube = await source.kube;
  async function list() {
    const resource = await source.find(kube);
    if (!resource) return [];
    const entries: Entry[] = [];
    for await (const { objects } of kube.pagesAs(question.form(), collectionOf(resource, question), signal)) {
      for (const item of objects) entries.push({ type: "ADDED", item, member, resource });
    }
    return entries;
  }
  yield await (member === undefined ? list() : unlessAway(kube, list()));
}

/** Waits out any outage, and fails only when it is refused. */
export async function* watchOf(source: Source, question: Question, signal: AbortSignal): Feed {
  const { member } = source;
  const kube = await source.kube;
  let [isAway, hasBeenAway] = [false, false];
  const lose = (error: unknown) => {
    // A server that is starting may refuse what it will soon allow.
    const isFinal =
      isAboutCaller(error) || hasCode(error, 400, 405) || (!hasBeenAway && hasCode(error, 401, 403));
    if (signal.aborted || isFinal) throw error;
    if (!isAway) warnAbout(member ?? "the hub", error, "; waiting for it");
    isAway = hasBeenAway = true;
  };

  let resource: Resource | undefined;
  while (!resource) {
    try {
      resource = await unlessAway(kube, source.find(kube));
      if (!resource) return;
    } catch (error) {
      lose(error);
      yield [];
      await pause(RETRY_MS, signal);
    }
  }

  const changes = new Changes();
  const origin = { member, resource };
  for await (const event of watchAs(question.form(), kube, collectionOf(resource, question), signal)) {
    if (event.type === "failed") lose(event.error);
    if (event.type === "listed") {
      if (isAway) console.error(`${member ?? "The hub"} answers again.`);
      isAway = false;
    }
    const news = changes.after(event);
    if (news) yield news.map((change) => ({ ...change, ...origin }));
  }
}

/**
 * Shows the feeds' first batches as one, in the feeds' order, and then each batch as it comes.
 * @param graceMs How long those who have answered wait for the others. Absent: until all have.
 */
export async function merge(
  feeds: readonly Feed[],
  graceMs: number | undefined,
  show: (entries: Entry[]) => Promise<void>,
  signal: AbortSignal,
): Promise<void> {
  const arrived = new Map<Feed, Entry[]>();
  const firsts = feeds.map(async (feed) => void arrived.set(feed, (await feed.next()).value ?? []));
  const impatience = graceMs === undefined ? [] : [Promise.race(firsts).then(() => pause(graceMs, signal))];
  await Promise.race([Promise.all(firsts), ...impatience]);

  const take = (feed: Feed) => {
    const entries = arrived.get(feed) ?? [];
    arrived.delete(feed);
    return entries;
  };
  await show(feeds.flatMap(take));
  await Promise.all(
    feeds.map(async (feed, index) => {
      await firsts[index];
      await show(take(feed));
      for await (const entries of feed) await show(entries);
    }),
  );
}
