import { expect, test } from "vitest";
import { CHECKOUT, run } from "./command.ts";

test("the benchmark runs, and counts at most four hub writes for each Deployment", async () => {
  const output = await run(["npm", "run", "bench", "--", "--deployments", "40", "--updates", "3"], {
    cwd: CHECKOUT,
  });
  expect(Number(/Hub writes for each\W+([\d.]+)/.exec(output)?.[1])).toBeLessThanOrEqual(4);
});
