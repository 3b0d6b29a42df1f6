import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["*.real.ts"],
    globalSetup: "../src/support/shared-lab.ts",
    fileParallelism: false,
    // Each story builds on the one before.
    bail: 1,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 180_000, interval: 250 } },
  },
});
