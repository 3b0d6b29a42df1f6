import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // The first run on a machine also installs the servers.
    hookTimeout: 300_000,
    testTimeout: 60_000,
    expect: { poll: { timeout: 30_000, interval: 100 } },
  },
});
