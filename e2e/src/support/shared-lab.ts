import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stopLab } from "@skerry/lab";
import type { TestProject } from "vitest/node";

declare module "vitest" {
  interface ProvidedContext {
    scratch: string;
  }
}

/** Provides the folder of the lab that the stories share. The first story that needs the lab starts it. */
export default function setup(project: TestProject) {
  const scratch = mkdtempSync(join(tmpdir(), "skerry-test-"));
  project.provide("scratch", scratch);
  return async () => {
    await stopLab(join(scratch, "lab"), AbortSignal.timeout(60_000));
    rmSync(scratch, { recursive: true });
  };
}
