import { EVENT_TYPE_PREFIX, eventSchemas } from "@skerry/bus";
import { expect, test } from "vitest";
import { describeRight, toSeeEvent } from "./rights.ts";

const rightFor = (name, data) => describeRight(toSeeEvent({ type: EVENT_TYPE_PREFIX + name, data }));

test.each([
  ["object.applied", { resource: { namespace: "shop" } }, "list placements.skerry.dev in the namespace shop"],
  ["object.applied", { resource: {} }, "list clusterplacements.skerry.dev"],
  ["cluster.ready", {}, "list clusters.skerry.dev"],
  ["hub.restored", {}, "get hubs.skerry.dev hub"],
  ["hub.doubting", { away: ["a"] }, "list clusters.skerry.dev"],
  ["later.invented", { resource: { namespace: "shop" } }, "list *.*"],
])("%s about %j takes the right to %s", (name, data, right) => {
  expect(rightFor(name, data)).toBe(right);
});

test("each area of events has a right of its own", () => {
  expect(Object.keys(eventSchemas).filter((name) => rightFor(name, {}).includes("*"))).toEqual([]);
});
