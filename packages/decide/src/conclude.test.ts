import { SchedulerProfile } from "@skerry/api";
import { expect, test } from "vitest";
import { conclude } from "./conclude.ts";
import { decide } from "./decide.ts";
import { aPolicy, DIVIDE, Story, web } from "./testing.ts";

const profileWith = (paths) =>
  SchedulerProfile.parse({
    apiVersion: "skerry.dev/v1alpha1",
    kind: "SchedulerProfile",
    metadata: { name: "default", uid: "u", resourceVersion: "1" },
    spec: { webhooks: [{ name: "hook", urlPrefix: "http://127.0.0.1", ...paths }] },
  });
const each = (valueOf) => async (_hook, _unit, clusters) =>
  new Map(clusters.map(({ metadata: { name } }) => [name, valueOf(name)]));

async function run(story, webhooks, more) {
  const situation = story.situation(more);
  story.spec = (
    await conclude(
      (replies) => ({ situation, decision: decide(situation, replies) }),
      webhooks,
      new AbortController().signal,
    )
  ).spec;
  return story.shares;
}

test("scores are scaled and added, and a select plug-in is shown them and has the last word", async () => {
  const story = new Story(web(2), undefined);
  [story.policy, story.profiles] = [
    aPolicy({ maxClusters: 1 }),
    [profileWith({ scorePath: "s", selectPath: "s" })],
  ];
  let shown;
  const select = async (_hook, _unit, scored) => ((shown = scored.map(({ score }) => score)), ["a", "b"]);
  expect(await run(story, { score: each((name) => ({ a: 1, b: 2, c: 4 })[name]), select })).toEqual({ b: 2 });
  expect(shown).toEqual([125, 150, 200]);
});

test("a filter takes nothing that runs until a user asks, and is not asked again for nothing", async () => {
  const story = new Story(web(6), DIVIDE);
  story.profiles = [profileWith({ filterPath: "f" })];
  const filter = each((name) => name !== "c");
  expect(await run(story, { filter })).toEqual({ a: 2, b: 2, c: 2 });
  expect(await run(story, { filter }, { rebalance: true })).toEqual({ a: 3, b: 3 });

  const { spec } = story;
  await run(story, { filter: () => Promise.reject(new Error("asked")) });
  expect(story.spec).toEqual(spec);
});

test("a pinned copy that is turned down twice is recorded once, as the hub requires", async () => {
  const story = new Story(web(6), { ...DIVIDE, pinned: true });
  story.profiles = [profileWith({ filterPath: "f", selectPath: "s" })];
  const webhooks = { filter: each((name) => name !== "c"), select: async () => ["a", "b"] };
  await run(story, webhooks, { rebalance: true });
  expect(story.spec.refused).toEqual([{ name: "c", plugin: "hook" }]);
});

test("an edit counts towards the brake before the plug-in has answered", () => {
  const story = new Story(web(6), {});
  [story.policy, story.profiles] = [aPolicy({ maxClusters: 1 }), [profileWith({ filterPath: "f" })]];
  expect(decide(story.situation())).toMatchObject({ kind: "ask", edit: { namespace: "shop" } });
});

test.each([
  ["fails", () => Promise.reject(new Error("it is down")), "PluginFailed"],
  ["turns every member down", each(() => false), "NoClusterFits"],
])("a plug-in that %s withdraws nothing", async (_, filter, reason) => {
  const story = new Story(web(6), DIVIDE);
  story.profiles = [profileWith({ filterPath: "f" })];
  expect(await run(story, { filter }, { rebalance: true })).toEqual({ a: 2, b: 2, c: 2 });
  expect(story.spec.frozen.reason).toBe(reason);
});

test("a plug-in's scores are multiplied by its weight", async () => {
  const story = new Story(web(2), undefined);
  [story.policy, story.profiles] = [
    aPolicy({ maxClusters: 1 }),
    [profileWith({ scorePath: "s", selectPath: "s", weight: 3 })],
  ];
  let shown;
  const select = async (_hook, _unit, scored) => ((shown = scored.map(({ score }) => score)), ["a"]);
  await run(story, { score: each((name) => ({ a: 1, b: 2, c: 4 })[name]), select });
  expect(shown).toEqual([175, 250, 400]);
});

test("the Placement names the members that a plug-in turned down", async () => {
  const story = new Story(web(2), undefined);
  [story.policy, story.profiles] = [aPolicy({}), [profileWith({ filterPath: "f" })]];
  await run(story, { filter: each((name) => name !== "c") });
  expect(story.spec.refused).toEqual([{ name: "c", plugin: "hook" }]);
});
