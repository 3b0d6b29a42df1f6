import { expect, test } from "vitest";
import { untilAborted } from "../tasks.ts";
import { Shares } from "./shares.ts";

const give = (shares, ...units) => shares.accept(new Set(units), true, Infinity);

function gate() {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open: () => open() };
}

test("a unit is worked on only once its keepers are ready", async ({ signal }) => {
  const [shares, reading] = [new Shares(), gate()];
  await shares.follow({ gain: () => reading.opened, lose() {} }, signal);
  const gained = give(shares, "a");
  expect([shares.held(), shares.owns("a")]).toEqual([new Set(["a"]), false]);
  reading.open();
  await gained;
  expect(shares.owns("a")).toBe(true);
});

test("a unit is given up only when the work on it has ended", async ({ signal }) => {
  const [shares, work, lost] = [new Shares(), gate(), []];
  await shares.follow({ gain: async () => {}, lose: (units) => lost.push(...units) }, signal);
  await give(shares, "a", "b");
  const working = shares.during("a", () => work.opened);

  await give(shares);
  shares.shed();
  expect([shares.held(), shares.owns("a"), lost]).toEqual([new Set(["a"]), false, ["b"]]);
  work.open();
  await working;
  shares.shed();
  expect([shares.held(), lost]).toEqual([new Set(), ["b", "a"]]);
});

test("a task runs for as long as its unit is here, and again when that returns", async () => {
  const [shares, end, story] = [new Shares(), new AbortController(), []];
  const task = async (turn) => {
    story.push("began");
    await untilAborted(turn);
    story.push("ended");
  };
  const running = shares.whileOwning("a", task, end.signal);
  await give(shares, "a");
  await expect.poll(() => story).toEqual(["began"]);
  await give(shares);
  await expect.poll(() => (shares.shed(), shares.held().size)).toBe(0);
  await give(shares, "a");
  await expect.poll(() => story).toEqual(["began", "ended", "began"]);
  end.abort();
  await running;
});

test("a replica that has not heard from the ledger in time is not current", async () => {
  const shares = new Shares();
  await shares.accept(new Set(["a"]), true, performance.now() - 1);
  expect(shares.isCurrent).toBe(false);
});
