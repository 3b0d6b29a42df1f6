import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { beforeEach, expect, test, vi } from "vitest";
import { Participant } from "./participant.ts";
import { Shares } from "./shares.ts";

const after = (ms, _value, { signal } = {}) =>
  new Promise((resolve, reject) => {
    setTimeout(resolve, ms);
    signal?.addEventListener("abort", () => reject(signal.reason));
  });

beforeEach(() => {
  vi.useFakeTimers();
  // The fake clock does not reach this module's timers by itself.
  const spy = vi.spyOn(timers, "setTimeout").mockImplementation(after);
  syncBuiltinESMExports();
  return () => {
    spy.mockRestore();
    syncBuiltinESMExports();
    vi.useRealTimers();
  };
});

/** Replicas that share two units through one value, each at its own distance from it. */
function aService(signal) {
  let stored = { revision: 0, text: "" };
  const failures = [];
  const set = (text, revision) =>
    revision === stored.revision ? (stored = { revision: revision + 1, text }).revision : undefined;

  function join(me, roundTripMs) {
    const [shares, end] = [new Shares(), new AbortController()];
    const reach = async (act) => {
      await after(roundTripMs / 2);
      const answer = act();
      return after(roundTripMs / 2).then(() => answer);
    };
    const register = {
      read: () => reach(() => stored),
      write: (text, revision) => reach(() => set(text, revision)),
    };
    new Participant({ register, me, shares, units: () => ["a", "b"] })
      .run(AbortSignal.any([signal, end.signal]))
      .catch((error) => failures.push(`${me}: ${error.message}`));
    return { shares, kill: () => end.abort() };
  }
  return { join, failures };
}

test.for([100, 300, 500, 700])(
  "a replica %i ms from the ledger is not crowded out of it by a near one",
  async (roundTripMs, { signal }) => {
    const { join, failures } = aService(signal);
    const far = join("far", roundTripMs);
    await vi.advanceTimersByTimeAsync(5000);
    const near = join("near", 2);
    await vi.advanceTimersByTimeAsync(60_000);
    expect(failures).toEqual([]);
    expect([far, near].map(({ shares }) => shares.held().size)).toEqual([1, 1]);
  },
);

test("the units of a killed replica are taken after its term, and soon after", async ({ signal }) => {
  const { join } = aService(signal);
  const [first, second] = [join("first", 2), join("second", 2)];
  await vi.advanceTimersByTimeAsync(5000);
  first.kill();
  await vi.advanceTimersByTimeAsync(4000);
  expect(second.shares.held().size).toBe(1);
  await vi.advanceTimersByTimeAsync(2500);
  expect(second.shares.held().size).toBe(2);
});
