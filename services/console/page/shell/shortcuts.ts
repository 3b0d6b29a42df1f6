import { useEffect } from "react";
import { go } from "./location.ts";

/** `/` goes to the search, and Escape closes the detail. Keys that a field has a use for stay its own. */
export function useShortcuts(): void {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

function onKey(event: KeyboardEvent): void {
  const { key, target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = target instanceof HTMLInputElement && target.type !== "checkbox";
  const search = document.querySelector<HTMLInputElement>("input[type=search]");

  if (key === "/" && !isTyping && search) {
    event.preventDefault();
    search.focus();
    search.select();
  }
  if (key === "Escape" && !(isTyping && target.value)) go({ open: "" });
}
