import { builtInTypes } from "@skerry/interpret";
import { expect, test } from "vitest";
import { assessShare, assessWithdrawal } from "./assess.ts";

const resource = { apiVersion: "batch/v1", kind: "Job", name: "migrate" };
const source = builtInTypes.read({ ...resource, metadata: { uid: "second" } });
const COMPLETE = { succeeded: 1, conditions: [{ type: "Complete", status: "True" }] };

function assess(run, copy, absence) {
  const placement = { metadata: {}, spec: { resource, run } };
  return assessShare({ source, placement, hubId: "us", clusterOf: () => undefined }, { name: "a" }, absence, {
    seen: { copy },
  });
}
const ended = (state, status) => ({ id: "r", uid: "second", clusters: [{ name: "a", state, status }] });

test("the end of a run outlives its copy, and its member", () => {
  for (const absence of [undefined, "it is down"])
    expect(assess(ended("Complete", COMPLETE), undefined, absence)).toMatchObject({
      state: "Complete",
      status: COMPLETE,
      settled: true,
    });
});

test("a run that the member deleted has failed", () => {
  expect(assess(ended("Lost"))).toMatchObject({
    state: "Failed",
    message: expect.stringContaining("deleted"),
  });
});

test("neither the record nor the copy of an earlier Job of the same name speaks for this one", () => {
  const copy = { marks: { hub: "us", run: "earlier" }, status: COMPLETE };
  for (const run of [
    { ...ended("Complete", COMPLETE), id: "earlier", uid: "first" },
    { id: "r", uid: "second" },
  ])
    expect(assess(run, copy)).toMatchObject({ state: "Pending", status: undefined });
});

test("a removal from a suspended member says what it waits for", () => {
  const order = { action: "hold", state: "Suspended", reason: "the member is suspended" };
  expect(assessWithdrawal({ cluster: "a", id: "1" }, undefined, { order })).toMatchObject({
    state: "Suspended",
    message: "its removal waits, because the member is suspended",
    settled: true,
  });
});
