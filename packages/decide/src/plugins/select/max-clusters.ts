import type { Select } from "../plugin.ts";

export const maxClusters: Select = (chosen, _, { rules }) => chosen.slice(0, rules.maxClusters);
