import { type Kube, watch, type WatchEvent } from "@skerry/kube";
import { Turns } from "./turns.ts";

const UNFINISHED = {
  apiVersion: "v1",
  kind: "Pod",
  fieldSelector: "status.phase!=Succeeded,status.phase!=Failed",
};

/** Measured: larger pages swell the heap, and smaller ones only take longer. */
const PAGE_SIZE = 50;

/** For the whole process, whose memory and CPU it protects. */
const turns = new Turns({ atOnce: 3, stallMs: 2000, longestMs: 30_000 });

/**
 * Watches the unfinished pods, taking turns with the other members to list them. The first page needs
 * no turn, so a small member never waits, and one that does not answer never makes another wait.
 */
export async function* watchPods(kube: Kube, signal: AbortSignal): AsyncGenerator<WatchEvent> {
  let listed: number | undefined;
  try {
    for await (const event of watch(kube, UNFINISHED, signal, PAGE_SIZE)) {
      yield event;
      if (event.type === "listing") listed = 0;
      if (event.type === "listed") {
        listed = undefined;
        turns.leave(kube);
      }
      if (event.type === "present" && listed !== undefined && ++listed % PAGE_SIZE === 0) {
        await turns.take(kube, signal);
      }
    }
  } finally {
    turns.leave(kube);
  }
}
