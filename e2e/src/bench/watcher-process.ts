import { fork } from "node:child_process";
import { once } from "node:events";
import type { LabDescription } from "@skerry/lab";
import { ENTRY } from "../support/entry.ts";
import { peakMibOf, residentMibOf } from "./usage.ts";

/** All that sets the measured process apart: when asked, it collects its garbage and says what is left. */
const WEIGH = `process.on("message", () => { gc(); process.send(process.memoryUsage().heapUsed); }); process.channel.unref();`;

/** In MiB. */
export interface Memory {
  /** Before any forced collection. */
  readonly resident: number;
  readonly peak: number;
  readonly retained: number;
}

/** Runs `skerry run watcher` while the work lasts. */
export async function withWatcher<Result>(
  lab: LabDescription,
  work: (weigh: () => Promise<Memory>) => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  const child = fork(ENTRY, ["run", "watcher", "--kubeconfig", lab.servicesKubeconfig, "--context", "hub"], {
    execArgv: ["--expose-gc", "--import", `data:text/javascript,${encodeURIComponent(WEIGH)}`],
    env: {
      ...process.env,
      SKERRY_NATS: lab.natsUrl,
      SKERRY_EVENTS_NATS: lab.eventsPublisherUrl,
      SKERRY_LOG_LEVEL: "warn",
    },
  });
  const exited = once(child, "exit");
  const weigh = async () => {
    const pid = child.pid ?? 0;
    const [resident, peak] = [residentMibOf(pid), peakMibOf([pid])];
    child.send("weigh");
    const [bytes] = await once(child, "message", { signal });
    return { resident, peak, retained: Number(bytes) / 2 ** 20 };
  };
  try {
    return await work(weigh);
  } finally {
    child.kill();
    await exited;
  }
}
