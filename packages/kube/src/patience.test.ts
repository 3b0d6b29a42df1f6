import { expect, test } from "vitest";
import { Patience } from "./patience.ts";

test("only a request that met silence may take longer than an API server would, for a dry run and the write after it", () => {
  const patience = new Patience();
  const usual = patience.for("PUT /slow", 0);
  patience.ranOut("PUT /slow", 0);
  for (const now of [15_000, 75_000]) expect(patience.for("PUT /slow", now)).toBeGreaterThan(60_000);
  expect(patience.for("PUT /other", 75_000)).toBe(usual);
  expect(patience.for("PUT /slow", 600_000)).toBe(usual);
});
