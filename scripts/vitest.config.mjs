import { defineConfig } from "vitest/config";

/** For the unit tests of every workspace. Their limits allow for the stories that run beside them. */
export default defineConfig({
  test: {
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
