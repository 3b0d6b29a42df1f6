import { setMaxListeners } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type LabDescription, startLab, stopLab } from "@skerry/lab";
import * as z from "zod";
import { ENTRY } from "../support/entry.ts";

const LIMIT_MS = 30 * 60_000;

/** Each default is also a flag, which takes a positive whole number. */
export function readCounts<Name extends string>(defaults: Record<Name, number>): Record<Name, number> {
  const options = Object.fromEntries(
    Object.keys(defaults).map((name) => [name, { type: "string" } as const]),
  );
  return {
    ...defaults,
    ...z.record(z.string(), z.coerce.number().int().min(1)).parse({ ...parseArgs({ options }).values }),
  };
}

/** Runs a benchmark in a lab of its own, and leaves nothing behind. Bare members have no controllers. */
export async function inLab(
  { clusters, bare }: { clusters: number; bare: boolean },
  run: (lab: LabDescription, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const interrupt = new AbortController();
  setMaxListeners(0, interrupt.signal);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());
  setTimeout(() => interrupt.abort(new Error("the benchmark took too long")), LIMIT_MS).unref();

  const dir = mkdtempSync(join(tmpdir(), "skerry-bench-"));
  try {
    const wishes = { dir, skerry: [process.execPath, ENTRY], clusters, bare, report: console.error };
    await run(await startLab(wishes, interrupt.signal), interrupt.signal);
  } finally {
    await stopLab(dir, AbortSignal.timeout(60_000));
    rmSync(dir, { recursive: true });
  }
}
