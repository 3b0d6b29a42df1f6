import type { Webhook } from "@skerry/api";

/** Its message goes into a condition, so it holds nothing that differs from one attempt to the next. */
export class WebhookFailure extends Error {
  override readonly name = "WebhookFailure";

  constructor(hook: Webhook, cause: string, options?: ErrorOptions) {
    super(`plug-in ${hook.name} failed: ${cause}`, options);
  }
}
