import { expect, test } from "vitest";
import { Turns } from "./turns.ts";

const { signal } = new AbortController();
const NEVER = 3_600_000;
const [a, b, c, d] = [{}, {}, {}, {}];

test("turns go in the order of asking, and past one who gave up", async () => {
  const turns = new Turns({ atOnce: 1, stallMs: NEVER, longestMs: NEVER });
  const impatient = new AbortController();
  const order = [];
  await turns.take(a, signal);
  const gaveUp = turns.take(b, impatient.signal);
  const rest = [c, d].map(async (who) => {
    await turns.take(who, signal);
    order.push(who);
    turns.leave(who);
  });
  impatient.abort();
  await expect(gaveUp).rejects.toThrow("aborted");
  await turns.take(a, signal);
  expect(order).toEqual([]);

  turns.leave(a);
  await Promise.all(rest);
  expect(order.map((who) => [c, d].indexOf(who))).toEqual([0, 1]);
});

test.each([
  ["stalls", { stallMs: 10, longestMs: NEVER }],
  ["takes too long", { stallMs: NEVER, longestMs: 10 }],
])("one who %s loses the turn", async (_, limits) => {
  const turns = new Turns({ atOnce: 1, ...limits });
  await turns.take(a, signal);
  await expect(turns.take(b, signal)).resolves.toBeUndefined();
  turns.leave(b);
});
