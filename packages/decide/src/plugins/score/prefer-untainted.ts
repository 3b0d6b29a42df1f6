import { tolerates } from "@skerry/api";
import type { Score } from "../plugin.ts";

export const preferUntainted: Score = ({ cluster }, _, { rules }) => {
  const isAvoided = cluster.spec.taints?.some(
    (taint) =>
      taint.effect === "PreferNoSchedule" &&
      !rules.tolerations?.some((toleration) => tolerates(toleration, taint)),
  );
  return isAvoided ? 0 : 100;
};
