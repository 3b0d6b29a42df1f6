export { scheduler } from "./service.ts";
export { Webhooks } from "./webhooks/client.ts";
