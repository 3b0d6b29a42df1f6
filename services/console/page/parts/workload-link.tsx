import type { MouseEvent } from "react";
import { go } from "../shell/location.ts";
import { hashOf } from "../shell/route.ts";
import { partsOf } from "./words.ts";

/** A plain click keeps the view and its filters. */
export function WorkloadLink({ to }: { to: string }) {
  const { kind, namespace, name } = partsOf(to);
  const open = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go({ open: to });
  };
  return (
    <a href={hashOf({ open: to })} onClick={open}>
      {kind} {namespace ? `${namespace}/${name}` : name}
    </a>
  );
}
