export { withoutHubFields } from "./hub-only.ts";
export { type Part, render } from "./render.ts";
export { applyOverrides, type Overridden, type OverrideTarget } from "./overrides/apply.ts";
export { type Selection, selectOverrides } from "./overrides/select.ts";
