import { useEffect, useState } from "react";
import type { Change } from "../api/contract.ts";
import { useCredential } from "../api/credential.ts";
import { type Connection, follow } from "../api/follow.ts";
import { type Fleet, NO_COPY, withChange } from "./copy.ts";

/** Follows all namespaces, unless the server asks for one. Only then does `namespace` matter. */
export function useFleet(namespace: string) {
  const credential = useCredential();
  const [fleet, setFleet] = useState<Fleet>();
  const [connection, setConnection] = useState<Connection>({ state: "connecting" });
  const [needsNamespace, setNeedsNamespace] = useState(false);
  const scope = needsNamespace ? namespace : "";

  useEffect(() => {
    const ending = new AbortController();
    let copy = NO_COPY;
    const onMessages = (changes: readonly Change[]) => {
      copy = changes.reduce(withChange, copy);
      setFleet(copy.shown);
      if (copy.shown === copy.latest) setConnection({ state: "live" });
    };
    const onConnection = (next: Connection) => {
      // An open stream is not yet a current copy. The server begins each with a message.
      if (next.state !== "live") setConnection(next);
      if (next.state !== "refused") return;
      setFleet(undefined);
      if (next.failure.field === "namespace") setNeedsNamespace(true);
    };
    const target = { path: "changes", query: { namespace: scope } };
    void follow(credential, { ...target, onMessages, onConnection }, ending.signal);
    return () => ending.abort();
  }, [credential, scope]);

  return { fleet, connection, needsNamespace };
}
