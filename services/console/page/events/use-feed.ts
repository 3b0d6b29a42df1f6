import { useEffect, useRef, useState } from "react";
import type { Failure } from "../api/contract.ts";
import { useCredential } from "../api/credential.ts";
import { type Connection, connectionAfter, follow } from "../api/follow.ts";
import { failureOf, get, isFinal } from "../api/request.ts";
import { backoffMs, pause } from "../api/waiting.ts";
import {
  type CloudEvent,
  type Feed,
  NO_EVENTS,
  type Page,
  resumeAfter,
  withArrivals,
  withPage,
} from "./feed.ts";

export type EventFilter = Readonly<Partial<Record<"type" | "namespace" | "member" | "subject", string>>>;

export type LiveFeed = ReturnType<typeof useFeed>;

/** The history and then the stream. It keeps the filter that it began with: give another its own component. */
export function useFeed(filter: EventFilter) {
  const credential = useCredential();
  const [query] = useState(filter);
  const [feed, setFeed] = useState<Feed>();
  const [connection, onConnection] = useState<Connection>({ state: "connecting" });
  const [pageFailure, setPageFailure] = useState<Failure>();
  const isLooking = useRef(false);

  useEffect(() => {
    const ending = new AbortController();
    const { signal } = ending;
    const onMessages = (arrivals: readonly CloudEvent[]) =>
      setFeed((before = NO_EVENTS) => withArrivals(before, arrivals));
    const run = async () => {
      for (let failures = 0; !signal.aborted; await pause(backoffMs(failures++), signal)) {
        try {
          const head = await get<Page>(credential, { path: "events", query: { limit: "1" } }, signal);
          const page = await get<Page>(credential, { path: "events", query }, signal);
          setFeed(withPage(NO_EVENTS, page));
          const target = { path: "events/stream", query, lastId: resumeAfter(head, page) };
          return await follow(credential, { ...target, onMessages, onConnection }, signal);
        } catch (error) {
          const failure = failureOf(error);
          onConnection(connectionAfter(failure));
          if (isFinal(failure)) return;
        }
      }
    };
    void run();
    return () => ending.abort();
  }, [credential, query]);

  const lookBack = async () => {
    if (typeof feed?.earlier !== "object" || isLooking.current) return;
    isLooking.current = true;
    try {
      const target = { path: "events", query: { ...query, continue: feed.earlier.token } };
      const page = await get<Page>(credential, target);
      setFeed((before = NO_EVENTS) => withPage(before, page));
      setPageFailure(undefined);
    } catch (error) {
      setPageFailure(failureOf(error));
    } finally {
      isLooking.current = false;
    }
  };

  return { feed, lookBack, failure: "failure" in connection ? connection.failure : pageFailure };
}
