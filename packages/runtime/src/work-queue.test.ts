import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { Metrics } from "./metrics.ts";
import { WorkQueue } from "./work-queue.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const metrics = new Metrics();

function aQueue(reconcile, concurrency = 1, name = "objects") {
  const log = { warn: vi.fn(), debug: vi.fn() };
  const queue = new WorkQueue({ concurrency, log, metrics: metrics.queue("sync", name) });
  const stop = new AbortController();
  const seen = [];
  const running = queue.run(async (key) => (seen.push(key), reconcile(key)), stop.signal);
  onTestFinished(() => stop.abort());
  return { queue, seen, log, stop, running };
}

const takes = (ms) => () => new Promise((resolve) => setTimeout(resolve, ms));

// karmada-io/karmada#5978
test("fresh changes go ahead of replay, and a key that waits is queued once", async () => {
  const { queue, seen } = aQueue(takes(10));
  queue.replay(["a", "b", "c"]);
  await vi.advanceTimersByTimeAsync(5);
  queue.add("c");
  queue.add("c");
  queue.replay(["c"]);
  await vi.runAllTimersAsync();
  expect(seen).toEqual(["a", "c", "b"]);
});

test("a long replay leaves room for a fresh change to begin at once", async () => {
  const { queue, seen } = aQueue(takes(100), 32);
  queue.replay(Array.from({ length: 100 }, (_, index) => `K/many/${index}`));
  await vi.advanceTimersByTimeAsync(5);
  queue.add("K/few/edited");
  await vi.advanceTimersByTimeAsync(5);
  expect(seen).toHaveLength(9);
  expect(seen.at(-1)).toBe("K/few/edited");
  await vi.runAllTimersAsync();
  expect(seen).toHaveLength(101);
});

test("replays that hang do not hold up those of another namespace", async () => {
  const { queue, seen } = aQueue((key) => takes(key.includes("hung") ? 30_000 : 1)(), 16);
  queue.replay(Array.from({ length: 12 }, (_, index) => `K/hung/${index}`));
  queue.replay(Array.from({ length: 100 }, (_, index) => `K/well/${index}`));
  await vi.advanceTimersByTimeAsync(3000);
  expect(seen).toHaveLength(112);
  await vi.runAllTimersAsync();
});

test("a flood of fresh changes does not starve a retry", async () => {
  const { queue, seen } = aQueue(takes(1));
  for (let index = 0; index < 100; index++) queue.add(`K/flood/${index}`);
  queue.replay(["K/quiet/retry"]);
  await vi.runAllTimersAsync();
  expect(seen).toHaveLength(101);
  expect(seen.indexOf("K/quiet/retry")).toBe(15);
});

test("a key that changes while it is worked on is worked on again, afterwards", async () => {
  const { queue, seen } = aQueue(takes(10), 4);
  queue.add("a");
  await vi.advanceTimersByTimeAsync(2);
  queue.add("a");
  await vi.advanceTimersByTimeAsync(2);
  expect(seen).toEqual(["a"]);
  await vi.runAllTimersAsync();
  expect(seen).toEqual(["a", "a"]);
});

test("a failure is logged and retried ever more slowly, and holds up no other key", async () => {
  const { queue, seen, log } = aQueue(async (key) => {
    if (key === "bad") throw new Error("no");
  });
  queue.replay(["bad", "good"]);
  await vi.advanceTimersByTimeAsync(10_000);
  expect(seen.slice(0, 3)).toEqual(["bad", "good", "bad"]);
  expect(seen.length).toBeLessThan(10);
  expect(log.warn).toHaveBeenCalledTimes(seen.length - 1);
});

test("waiting is not failing, and ends with the queue", async () => {
  const { queue, seen, log, stop, running } = aQueue(async () => ({ kind: "wait", ms: 1000 }));
  queue.add("a");
  await vi.advanceTimersByTimeAsync(2500);
  stop.abort();
  await running;
  expect(seen).toHaveLength(3);
  expect(log.warn).not.toHaveBeenCalled();
  expect(vi.getTimerCount()).toBe(0);
});

test("a queue's series go with the last queue of its name", async () => {
  const queues = ["berlin", "usage", "usage"].map((name) => aQueue(takes(1), 1, name));
  const end = ({ stop, running }) => (stop.abort(), running);
  const shown = async () => {
    const page = await metrics.registry.metrics();
    return ["berlin", "usage"].map((name) => page.match(RegExp(`^.*(depth|count).*"${name}"`, "gm"))?.length);
  };
  for (const { queue } of queues) queue.add("a");
  await vi.runAllTimersAsync();
  expect(await shown()).toEqual([2, 2]);

  await Promise.all(queues.slice(0, 2).map(end));
  expect(await shown()).toEqual([undefined, 2]);
  await end(queues[2]);
  expect(await metrics.registry.metrics()).not.toMatch(/queue="(berlin|usage)"/);
});
