import { listAt } from "@skerry/kube";
import type { Fold } from "../interpreter.ts";
import { textIn } from "../status-fields.ts";
import { textsOf } from "./parts.ts";

/** The Jobs in `active` are the members'. The last success is that of the member that has waited longest for one. */
export const foldCronJob: Fold = ({ status: previous }, { parts }) => {
  const successes = textsOf(parts, "lastSuccessfulTime");
  const scheduled = [...textsOf(parts, "lastScheduleTime"), textIn(previous, "lastScheduleTime") ?? ""];
  return {
    active: parts.flatMap(({ status }) => listAt(status, "active")),
    lastScheduleTime: scheduled.sort().at(-1) || undefined,
    lastSuccessfulTime:
      (successes.length === parts.length ? successes[0] : undefined) ??
      textIn(previous, "lastSuccessfulTime"),
  };
};
