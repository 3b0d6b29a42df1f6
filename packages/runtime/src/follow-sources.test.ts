import { Changes } from "@skerry/bus";
import { expect, test } from "vitest";
import { followSources } from "./follow-sources.ts";

test("the last hundred changes to an incomplete view go ahead of the replay that follows", ({ signal }) => {
  const keys = Array.from({ length: 150 }, (_, index) => `Secret/shop/${index}`);
  const view = {
    trusted: false,
    sourceKeys: () => keys,
    sourceChanges: new Changes(),
    fleetChanges: new Changes(),
  };
  const [fresh, replayed] = [[], []];
  const queue = { add: (key) => fresh.push(key), replay: (all) => replayed.push(...all) };
  followSources({ view, shares: { changes: new Changes() } }, queue, signal);

  for (const key of keys.slice(0, 120)) view.sourceChanges.tell(key);
  expect([fresh, replayed]).toEqual([[], []]);
  view.trusted = true;
  view.fleetChanges.tell();
  expect([fresh, replayed]).toEqual([keys.slice(20, 120), keys]);
});
