import { expect, onTestFinished, test, vi } from "vitest";
import { Recent } from "./recent.ts";

test("an answer is shared for a moment, but not with one who needs a later one", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let asked = 0;
  const recent = new Recent(async () => ++asked);

  expect([await recent.get("a"), await recent.get("a")]).toEqual([1, 1]);
  vi.advanceTimersByTime(600);
  expect(await recent.get("a", performance.now())).toBe(2);
  vi.advanceTimersByTime(600);
  expect(await recent.get("a")).toBe(2);
  vi.advanceTimersByTime(600);
  expect(await recent.get("a")).toBe(3);
});
