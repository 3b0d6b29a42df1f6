import { builtInTypes } from "@skerry/interpret";
import { expect, test } from "vitest";
import { ceilingOf, readyOf } from "./copy-state.ts";

const web = (replicas) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: { namespace: "shop", name: "web" },
  spec: { replicas },
});

/** For a share of 6, of which the member was sent `sent`. */
const orderOf = (sent) => ({
  action: "apply",
  content: { manifest: web(sent) },
  replicasPath: ["spec", "replicas"],
  basis: { replicas: 6 },
});

function ready(sent, available, { share = 6, observedGeneration = 2, outcome } = {}) {
  const status = { observedGeneration, replicas: sent, updatedReplicas: sent, availableReplicas: available };
  const answer = { state: "Applied", ...outcome };
  return readyOf(builtInTypes.read(web(12)), { generation: 2, status }, share, answer, orderOf(sent));
}

test("a copy counts with its available replicas", () => {
  expect([ready(6, 0), ready(6, 4), ready(6, 6), ready(9, 4), ready(9, 7)]).toEqual([0, 4, 6, 4, 7]);
});

test("one that an override has made smaller stands for its share, once all that it was sent are available", () => {
  expect([ready(2, 0), ready(2, 1), ready(2, 2)]).toEqual([0, 1, 6]);
});

test("it does not stand for a larger share that it has yet to be sent", () => {
  expect(ready(2, 2, { share: 9 })).toBe(6);
});

test("nor for any, before its controller has seen it", () => {
  expect(ready(2, 2, { observedGeneration: 1 })).toBe(0);
});

test("one that an override has emptied replaces nothing", () => {
  expect(ready(0, 0)).toBe(0);
});

test("where the member's autoscaler has the count, the override's is no measure", () => {
  expect(ready(2, 2, { outcome: { autoscaled: true, replicas: 5 } })).toBe(2);
  expect(ready(2, 2, { outcome: { autoscaled: true, replicas: 2 } })).toBe(Infinity);
});

test("only a count that an override has lowered, and no autoscaler has taken over, is a ceiling", () => {
  expect([2, 6, 9].map((sent) => ceilingOf(orderOf(sent), undefined))).toEqual([2, Infinity, Infinity]);
  expect(ceilingOf(orderOf(2), { state: "Applied", autoscaled: true })).toBe(Infinity);
});
