import { defineConfig } from "vitest/config";
import { inOrderOf } from "../src/support/sequencer.ts";

export default defineConfig({
  test: {
    include: ["*.real.ts"],
    globalSetup: "../src/support/shared-lab.ts",
    fileParallelism: false,
    // The last counts failed requests, and by then the busiest of what `.ci/run` starts beside these has ended.
    sequence: { sequencer: inOrderOf(["install", "registry", "tenancy", "clusterset"]) },
    // Each story builds on the one before.
    bail: 1,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 180_000, interval: 250 } },
  },
});
