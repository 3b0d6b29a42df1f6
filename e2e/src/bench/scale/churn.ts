import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { pause, refOf } from "@skerry/kube";
import { residentMibOf } from "../usage.ts";
import { type Estate, FEW, type Figures, pairOf } from "./estate.ts";

const TURN_MS = 500;
/** How many turns a pair lives for. */
const LIFE = 20;
const SAMPLES = 5;

/** Each turn creates a pair under a name that is new, edits another and deletes a third. */
export async function churn(estate: Estate, minutes: number, signal: AbortSignal): Promise<Figures> {
  const { hub, lab } = estate;
  const pairAt = (turn: number, image?: string) => (turn < 0 ? [] : pairOf(FEW, `churn-${turn}`, image));
  const storeOf = (account: string) => mibIn(join(lab.dir, "data", "nats", "jetstream", account));
  const figures: Figures = {};
  const began = performance.now();

  for (let sample = 0, turn = 0; sample <= SAMPLES; sample++) {
    const minute = (sample * minutes) / SAMPLES;
    for (; turn * TURN_MS < minute * 60_000; turn++) {
      for (const manifest of [...pairAt(turn), ...pairAt(turn - LIFE / 2, "app:2")])
        await hub.apply(manifest, signal);
      for (const manifest of pairAt(turn - LIFE).toReversed()) await hub.delete(refOf(manifest), signal);
      await pause(Math.max(0, began + (turn + 1) * TURN_MS - performance.now()), signal);
    }
    for (const part of ["services", "nats"])
      figures[`Churn, memory of ${part}, minute ${minute} (MiB)`] = residentMibOf(estate.pids(part)[0] ?? 0);
    figures[`Churn, state in NATS's store, minute ${minute} (MiB)`] = storeOf("SKERRY");
    figures[`Churn, events in NATS's store, minute ${minute} (MiB)`] = storeOf("EVENTS");
  }
  return figures;
}

function mibIn(folder: string): number {
  const sizeOf = (file: string) => statSync(join(folder, file), { throwIfNoEntry: false })?.size ?? 0;
  return (
    readdirSync(folder, { recursive: true, encoding: "utf8" }).reduce((sum, file) => sum + sizeOf(file), 0) /
    2 ** 20
  );
}
