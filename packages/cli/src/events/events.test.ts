import { filterOf } from "@skerry/bus";
import fc from "fast-check";
import { expect, test } from "vitest";
import { lineOf } from "./line.ts";
import { replayOf } from "./replay.ts";

const resource = { apiVersion: "apps/v1", kind: "Deployment", namespace: "shop", name: "web" };
const anEvent = (name, data) => ({
  type: `dev.skerry.${name}`,
  time: "2030-01-01T12:00:00.123Z",
  subject: data.cluster,
  data,
});
const EVENTS = {
  lost: anEvent("cluster.unreachable", { cluster: "a", reason: "Silent", message: "no report" }),
  moved: anEvent("placement.changed", {
    resource,
    reason: "FailedOver",
    clusters: [{ name: "b", replicas: 2 }],
    previous: [{ name: "a", replicas: 2 }],
  }),
  applied: anEvent("object.applied", {
    resource: { ...resource, namespace: "bank" },
    cluster: "b",
    version: "1.7",
  }),
};

test.each([
  [{}, undefined, "lost moved applied"],
  [{ type: "cluster, dev.skerry.object.applied" }, undefined, "lost applied"],
  [{ type: "placement.*" }, undefined, "moved"],
  [{ member: "a" }, undefined, "lost moved"],
  [{}, { kind: "cluster", name: "b" }, "moved applied"],
  [{}, { kind: "deployment", name: "web" }, "moved applied"],
  [{ namespace: "shop" }, { kind: "Deployment.apps", name: "web" }, "moved"],
  [{}, { kind: "Deployment.example.test", name: "web" }, ""],
])("%j and %j choose: %s", (options, object, chosen) => {
  const isWanted = filterOf(options, object);
  expect(
    Object.keys(EVENTS)
      .filter((name) => isWanted(EVENTS[name]))
      .join(" "),
  ).toBe(chosen);
});

test("a replay begins a while ago, at a time or at a sequence", () => {
  const from = (options) => replayOf({ follow: true, ...options }, new Date(600_000)).from;
  expect(
    [
      {},
      { follow: false },
      { since: "1m" },
      { since: "1970-01-01T01:00:01+01:00" },
      { fromSequence: "7" },
    ].map(from),
  ).toEqual([
    undefined,
    { sequence: 1 },
    { time: new Date(540_000) },
    { time: new Date(1000) },
    { sequence: 7 },
  ]);
});

test.each([
  [{ since: "2030-01-01 12:00" }, "neither a duration nor a time"],
  [{ fromSequence: "0" }, "not a whole number from 1"],
  [{ type: "place" }, 'no event or area "place"'],
])("%j is refused", (options, message) => {
  expect(() => [replayOf(options, new Date()), filterOf(options)]).toThrow(message);
});

test("each event is one line, whatever a cluster put into it", () => {
  expect(Object.values(EVENTS).map(lineOf)).toEqual([
    "2030-01-01T12:00:00Z  cluster.unreachable      a reason=Silent (no report)",
    "2030-01-01T12:00:00Z  placement.changed        Deployment shop/web a:2 -> b:2 reason=FailedOver",
    "2030-01-01T12:00:00Z  object.applied           Deployment bank/web in b version=1.7",
  ]);
  fc.assert(
    fc.property(fc.string({ unit: "binary-ascii" }), fc.jsonValue(), (text, value) => {
      const line = lineOf(
        anEvent(text, { resource: { ...resource, name: `w${text}` }, message: text, [`x${text}`]: value }),
      );
      expect(line).not.toMatch(/\p{Cc}/u);
    }),
    { seed: 1 },
  );
});
