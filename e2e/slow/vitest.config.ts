import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Not `*.test.ts`, which `npm test` would pick up.
    include: ["*.slow.ts"],
    globalSetup: "../src/support/shared-lab.ts",
    fileParallelism: false,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 180_000, interval: 100 } },
  },
});
