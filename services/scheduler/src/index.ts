export type { Decided } from "./situation.ts";
export { fateOf } from "./fate.ts";
export { reasonNotToRebalance, type Standing, standingsOf } from "./standings.ts";
export { preview } from "./preview.ts";
export type { Setting, Subject } from "./stage.ts";
export { scheduler } from "./service.ts";
export { Webhooks } from "./webhooks/client.ts";
export { withdrawAll } from "./withdrawals.ts";
