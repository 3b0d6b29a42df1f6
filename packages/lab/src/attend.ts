import { existsSync } from "node:fs";
import { pause } from "@skerry/kube";
import { stopLab } from "./down.ts";
import { layoutOf } from "./layout.ts";
import { markerOf } from "./marker.ts";
import { end } from "./processes/end.ts";
import { ProcessTable } from "./processes/table.ts";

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
    const running = table.running();
    for (const { name, part } of known.filter((was) => !running.some((is) => is.name === was.name))) {
      report(
        `${name} has ended. Its log is ${layout.log(name)}; \`skerry lab start ${part}\` starts it again.`,
      );
    }
    known = running;
    await pause(500, signal).catch(() => undefined);
  }

  if (isOurs()) {
    report("Stopping the lab");
    await stopLab(dir, new AbortController().signal);
  } else if (!existsSync(layout.records)) {
    // The folder was deleted under the lab, so nobody else can find these any more.
    await Promise.all(known.map((orphan) => end(orphan, { kill: true })));
  }
}
