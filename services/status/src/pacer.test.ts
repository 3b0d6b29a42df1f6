import { expect, test } from "vitest";
import { Pacer } from "./pacer.ts";

test("an outstanding answer is waited for, but not for ever, and a final status not at all", () => {
  let now = 0;
  const pacer = new Pacer(() => now);

  expect(pacer.delay("a", "unsettled")).toBe(30_000);
  now = 30_000;
  expect(pacer.delay("a", "unsettled")).toBe(0);
  pacer.wrote("a");
  now += 400;
  expect(pacer.delay("a", "moving")).toBe(600);
  expect(pacer.delay("a", "final")).toBe(0);
  expect(pacer.delay("a", "unsettled")).toBe(30_000);
});

test("the members' own statuses are written seldom, but for the first change after a final status", () => {
  let now = 0;
  const pacer = new Pacer(() => now);

  pacer.wroteDetails("a", "moving");
  now += 4000;
  expect(pacer.detailDelay("a")).toBe(6000);
  pacer.wroteDetails("a", "final");
  expect(pacer.detailDelay("a")).toBe(0);
});
