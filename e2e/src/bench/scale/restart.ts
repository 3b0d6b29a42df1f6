import { pause } from "@skerry/kube";
import { startPart, stopPart } from "@skerry/lab";
import { isSkerry, recordWrites } from "../../support/audit.ts";
import { ENTRY } from "../../support/entry.ts";
import { peakMibOf } from "../usage.ts";
import { type Estate, FEW, type Figures } from "./estate.ts";

/** Longer than a status waits for an answer. */
const LATE_WRITES_MS = 35_000;

/** Restarts the services, and makes an edit just as their process is started. */
export async function restart(estate: Estate, signal: AbortSignal): Promise<Figures> {
  const { dir, auditLogs } = estate.lab;
  await stopPart("services", { dir }, signal);
  const recorders = Object.values(auditLogs).map(recordWrites);
  const [ms] = await Promise.all([
    estate.timeEdit(signal),
    startPart("services", { dir, skerry: [process.execPath, ENTRY] }, signal),
  ]);
  await estate.untilResting(signal);
  await pause(LATE_WRITES_MS, signal);
  const edited = new RegExp(`\\b${estate.lastEdited}\\b`);
  return {
    "An edit at the restart arrives after (s)": ms / 1000,
    "Writes after the restart, but for that edit's": recorders
      .flatMap((writes) => writes())
      .filter((write) => isSkerry(write) && !(write.namespace === FEW && edited.test(write.summary))).length,
    "Peak memory after the restart, services (MiB)": peakMibOf(estate.pids("services")),
    "Peak memory after the restart, NATS (MiB)": peakMibOf(estate.pids("nats")),
  };
}
