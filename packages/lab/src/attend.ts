import { pause, poll } from "@skerry/kube";
import { stopLab } from "./down.ts";
import { layoutOf } from "./layout.ts";
import { markerOf } from "./marker.ts";
import { end } from "./processes/end.ts";
import { isAlive } from "./processes/identity.ts";
import { ProcessTable } from "./processes/table.ts";
import { NETWORK } from "./real/network.ts";

/** More than a `down` can take. */
const DOWN_MS = 90_000;

/** Stays with a running lab, and reports what ends in it. Stops it on an abort; returns if somebody else does. */
export async function attendLab(
  dir: string,
  report: (news: string) => void,
  signal: AbortSignal,
): Promise<void> {
  const layout = layoutOf(dir);
  const table = new ProcessTable(layout);
  const marker = markerOf(layout);
  const isOurs = () => marker !== undefined && markerOf(layout) === marker;

  let known = table.running();
  while (isOurs() && !signal.aborted) {
    for (const { name, part } of known.filter((was) => !isAlive(was))) {
      const remedy = part === NETWORK ? "a new `skerry up`" : `\`skerry lab start ${part}\``;
      report(`${name} has ended. Its log is ${layout.log(name)}; ${remedy} starts it again.`);
    }
    // What is alive is remembered even if its record has gone, for the folder may be being deleted.
    known = [
      ...new Map([...known.filter(isAlive), ...table.running()].map((one) => [one.pid, one])).values(),
    ];
    await pause(500, signal).catch(() => undefined);
  }

  if (isOurs()) {
    report("Stopping the lab");
    await stopLab(dir, new AbortController().signal);
    return;
  }
  // A `down` ends each process before it drops the record. Nobody else can find one that has none.
  const recorded = (pid: number) => table.running().some((one) => one.pid === pid);
  await poll(() => !known.some((one) => isAlive(one) && recorded(one.pid)) || undefined, DOWN_MS);
  await Promise.all(known.map((orphan) => end(orphan, { kill: true })));
}
