import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { labProcesses } from "@skerry/lab";
import type { TestProject } from "vitest/node";
import { ENTRY } from "./entry.ts";

declare module "vitest" {
  interface ProvidedContext {
    scratch: string;
  }
}

/** How late Linux may fire a timer of this process and of all that it starts. A sandbox may not offer it. */
const TIMER_SLACK = "/proc/self/timerslack_ns";

/** Provides the folder that holds the tests' labs. The first story that needs the shared one starts it. */
export default function setup(project: TestProject) {
  const scratch = mkdtempSync(join(tmpdir(), "skerry-test-"));
  project.provide("scratch", scratch);
  // Dozens of servers share few cores. So they need a fifth less CPU, for a quarter more memory.
  process.env["GOGC"] ??= "400";
  process.env["GOMAXPROCS"] ??= "1";
  // Tests kill processes, and never the machine, so what has been written is as good as on the disk.
  process.env["ETCD_UNSAFE_NO_FSYNC"] ??= "true";
  // Go's runtime naps for microseconds after each wake-up. With 10 ms of slack, most of those naps become one.
  if (existsSync(TIMER_SLACK)) writeFileSync(TIMER_SLACK, "10000000");

  const clearUp = () => {
    for (const name of readdirSync(scratch)) {
      for (const { pid } of labProcesses(join(scratch, name))) process.kill(pid, "SIGKILL");
      // The control groups of real nodes outlive their processes.
      if (name.startsWith("real")) spawnSync(process.execPath, [ENTRY, "down", "--dir", join(scratch, name)]);
    }
    rmSync(scratch, { recursive: true, maxRetries: 5 });
  };
  // An interrupted run skips the teardown.
  process.once("exit", clearUp);
  return () => {
    process.off("exit", clearUp);
    clearUp();
  };
}
