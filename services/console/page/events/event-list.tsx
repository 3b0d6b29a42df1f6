import "./events.css";
import { memo, useEffect, useRef, useState } from "react";
import { Empty } from "../parts/empty.tsx";
import { Prose } from "../parts/prose.tsx";
import { Glyph } from "../parts/status.tsx";
import { Time } from "../parts/time.tsx";
import { countOf, explained } from "../parts/words.ts";
import { WorkloadLink } from "../parts/workload-link.tsx";
import { type CloudEvent, type Feed, heldAt, MAX_EVENTS } from "./feed.ts";
import { tellingOf } from "./telling.ts";
import type { LiveFeed } from "./use-feed.ts";

interface Props extends LiveFeed {
  /** False where all are about one subject. */
  readonly showsSubjects: boolean;
}

export function EventList({ feed, failure, lookBack, showsSubjects }: Props) {
  return (
    <>
      {failure && (
        <p className="notice warn">
          <Prose text={explained(failure)} />
        </p>
      )}
      {feed && <Events {...{ feed, lookBack, showsSubjects }} />}
      {!feed && !failure && <Empty title="Loading…" />}
    </>
  );
}

/** While the reader has scrolled down or has the focus on an event, new ones wait, so that nothing moves. */
function Events({ feed, lookBack, showsSubjects }: Omit<Props, "failure"> & { feed: Feed }) {
  const scroller = useRef<HTMLElement>(null);
  const [held, setHeld] = useState<readonly CloudEvent[]>();
  const { shown, waiting } = held ? heldAt(held, feed) : { shown: feed.events, waiting: 0 };

  useEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const judge = () => {
      const isReading = element.scrollTop > 0 || element.querySelector("a:focus-visible");
      setHeld(isReading && shown.length > 0 ? shown : undefined);
    };
    const listening = new AbortController();
    for (const name of ["scroll", "focusin", "focusout"])
      element.addEventListener(name, judge, { signal: listening.signal });
    return () => listening.abort();
  }, [shown]);

  const showLatest = () => {
    scroller.current?.scrollTo({ top: 0 });
    scroller.current?.focus();
    setHeld(undefined);
  };
  return (
    <div className="feed">
      {waiting > 0 && (
        <button className="primary waiting" onClick={showLatest}>
          {waiting < MAX_EVENTS ? countOf(waiting, "new event") : "Many new events"}
        </button>
      )}
      <section ref={scroller} tabIndex={0} aria-label="Events, the latest first">
        <ol>
          {shown.map((event) => (
            <Entry key={event.id} event={event} showsSubject={showsSubjects} />
          ))}
        </ol>
        {shown.length === 0 && (
          <Empty title={feed.earlier === "nothing" ? "No events" : "No recent events"}>
            New ones appear here as they happen.
          </Empty>
        )}
        <p className="end muted">
          {typeof feed.earlier === "object" && (
            <button onClick={() => void lookBack()}>Look further back</button>
          )}
          {feed.earlier === "dropped" && (
            <Prose
              text={`The list keeps ${MAX_EVENTS} events. For earlier ones, filter or run \`skerry events\`.`}
            />
          )}
        </p>
      </section>
    </div>
  );
}

const Entry = memo(function Entry({ event, showsSubject }: { event: CloudEvent; showsSubject: boolean }) {
  const { tone, title, text } = tellingOf(event);
  const { subject, type } = event;
  return (
    <li>
      <Glyph tone={tone} />
      <b title={type}>{title}</b>
      {showsSubject && (
        <span className="subject">{subject.includes("/") ? <WorkloadLink to={subject} /> : subject}</span>
      )}
      {text && (
        <span className="text muted">
          <Prose text={text} />
        </span>
      )}
      <Time of={event.time} />
    </li>
  );
});
