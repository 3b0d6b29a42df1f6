import { once } from "node:events";
import { expect, test } from "vitest";
import { sideBySide } from "./side-by-side.ts";

test("the first failure aborts the other tasks, and is thrown when they have ended", async ({ signal }) => {
  let ended = false;
  async function patient(shared: AbortSignal) {
    await once(shared, "abort");
    ended = true;
    throw new Error("second");
  }

  await expect(sideBySide([patient, () => Promise.reject(new Error("first"))], signal)).rejects.toThrow(
    "first",
  );
  expect(ended).toBe(true);
});
