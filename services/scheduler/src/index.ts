export type { Decided } from "./decide.ts";
export { isInDoubt } from "./doubt.ts";
export { reasonNotToRebalance, type Standing, standingsOf } from "./standings.ts";
export { preview, type Setting, type Subject } from "./preview.ts";
export { scheduler } from "./service.ts";
export { Webhooks } from "./webhooks/client.ts";
