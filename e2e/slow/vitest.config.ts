import { defineConfig } from "vitest/config";
import { inOrderOf } from "../src/support/sequencer.ts";

/** The longest first, so that no worker is left alone with one at the end. */
const LONG = [
  "install",
  "rollout",
  "scheduling",
  "arrival",
  "split",
  "virtual",
  "restore",
  "lifecycle",
  "faults",
  "events",
  "exports",
  "storage",
  "outages",
  "room",
  "cloud",
];

export default defineConfig({
  test: {
    // Not `*.test.ts`, which `npm test` would pick up.
    include: ["*.slow.ts"],
    globalSetup: "../src/support/shared-lab.ts",
    // Each file has a lab of its own. Two keep two slow cores busy. On fast ones, `.ci/run` adds the real nodes.
    maxWorkers: 2,
    sequence: { sequencer: inOrderOf(LONG) },
    // A story that fails may leave members stopped, and each later one would wait out its time.
    bail: 1,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 180_000, interval: 100 } },
  },
});
