import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { timedChildOf } from "./tasks.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("a timed child aborts with its reason when the time is up, and its parent does not", () => {
  const [parent, late] = [new AbortController(), new Error("late")];
  const { signal } = timedChildOf(parent.signal, 1000, late);

  vi.advanceTimersByTime(999);
  expect(signal.aborted).toBe(false);
  vi.advanceTimersByTime(1);
  expect(signal.reason).toBe(late);
  expect(parent.signal.aborted).toBe(false);
});

test("a timed child leaves no timer, whoever aborts it", () => {
  const parent = new AbortController();
  timedChildOf(parent.signal, 1000).abort();
  expect(vi.getTimerCount()).toBe(0);

  const { signal } = timedChildOf(parent.signal, 1000);
  parent.abort("stopping");
  expect(signal.reason).toBe("stopping");
  expect(vi.getTimerCount()).toBe(0);

  expect(timedChildOf(parent.signal, 1000).signal.aborted).toBe(true);
  expect(vi.getTimerCount()).toBe(0);
});

test("a time limit outlives a garbage collection, though only its signal is held", async () => {
  vi.useRealTimers();
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const { signal } = timedChildOf(new AbortController().signal, 200);

  // A weak reference holds its target until the turn is over.
  await setImmediate();
  collect();
  await expect.poll(() => signal.aborted).toBe(true);
});
