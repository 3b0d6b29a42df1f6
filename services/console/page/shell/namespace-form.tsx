import { useState } from "react";
import { go } from "./location.ts";

/** For a caller whose namespaces the console cannot pick out. */
export function NamespaceForm({ namespace }: { namespace: string }) {
  const [draft, setDraft] = useState(namespace);
  return (
    <form className="panel toolbar" action={() => go({ namespace: draft.trim(), open: "" })}>
      <label htmlFor="namespace">Show the namespace</label>
      <input id="namespace" required value={draft} onChange={({ target }) => setDraft(target.value)} />
      <button className="primary">Show</button>
    </form>
  );
}
