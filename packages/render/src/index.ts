export { withoutHubFields } from "./hub-only.ts";
export { type Part, render } from "./render.ts";
