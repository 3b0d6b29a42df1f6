import { preview, previewAlone, type Subject } from "@skerry/decide";
import { Webhooks } from "@skerry/scheduler";
import { warn } from "../output.ts";
import type { Rules } from "./hub-state.ts";

/** Calls the profiles' HTTP plug-ins only at the URLs that the user allows. */
export async function previewWith<Item extends Subject>(
  subjects: readonly Item[],
  rules: Rules,
  allowUrls: readonly string[],
  signal: AbortSignal,
) {
  if (allowUrls.length === 0) {
    const outcomes = await previewAlone(subjects, rules, signal);
    if (outcomes.some(({ decision }) => decision.trace?.request.profile.webhooks.length)) {
      warn(
        "HTTP plug-ins were not asked, so the scheduler may decide otherwise. Against the hub, --allow-urls lets plan ask them.",
      );
    }
    return outcomes;
  }
  const webhooks = new Webhooks(allowUrls);
  try {
    return await preview(subjects, { ...rules, webhooks, now: Date.now() }, signal);
  } finally {
    await webhooks.close();
  }
}
