export { withoutHubFields } from "./hub-only.ts";
export { isPower } from "./overrides/confinement.ts";
export { selectOverrides } from "./overrides/select.ts";
export { escapeVariables } from "./overrides/variables.ts";
export { portableOf, render, type Rendering } from "./render.ts";
