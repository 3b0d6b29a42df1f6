export { withoutHubFields } from "./hub-only.ts";
export { selectOverrides } from "./overrides/select.ts";
export { portableOf, render, type Rendering } from "./render.ts";
