import { type RefObject, useLayoutEffect, useState } from "react";
import { flushSync } from "react-dom";
import { ROW_PX } from "./geometry.ts";

/** The first row in sight, and how many fit below the header. A new `filter` starts at the top. */
export function useViewport(scroller: RefObject<HTMLElement | null>, filter: string) {
  const [first, setFirst] = useState(0);
  const [page, setPage] = useState(1);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return undefined;
    const measure = () => setPage(Math.max(1, Math.floor(element.clientHeight / ROW_PX) - 1));
    // Before the frame is painted, or a fast scroll would show a blank.
    const onScroll = () => flushSync(() => setFirst(Math.max(0, Math.floor(element.scrollTop / ROW_PX))));
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    element.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", onScroll);
    };
  }, [scroller]);

  useLayoutEffect(() => {
    if (scroller.current?.scrollTop) scroller.current.scrollTop = 0;
  }, [scroller, filter]);

  return { first, page };
}
