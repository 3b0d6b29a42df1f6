/** What follows a workload, when a member leaves the fleet and joins it again. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { aNamespace, membersOf, mounting, naming, settings } from "./namespace-story.ts";
import { only, Story } from "./testing.ts";

/** Checks something of small webs of dependencies that have come to rest. */
function inAnyWeb(numRuns, check) {
  const names = ["s0", "s1", "s2"];
  const object = fc.record({
    needs: fc.subarray(names),
    home: fc.option(fc.subarray(["a", "b", "c"], { minLength: 1 }), { nil: undefined, freq: 3 }),
  });
  fc.assert(
    fc.property(fc.tuple(...names.map(() => object)), (objects) => {
      const namespace = aNamespace();
      const stories = objects.map(({ needs, home }, index) =>
        namespace.add(naming(names[index], needs), home && only(...home)),
      );
      namespace.settle();
      check({ ...namespace, stories, had: stories.map(membersOf) });
    }),
    { seed: 1, numRuns },
  );
}

test("an object that is decided before its leaders, when a member has left, is not sent there again", () => {
  inAnyWeb(100, ({ stories, had }) => {
    // Each still hears of its leaders as they were.
    for (const [index, story] of stories.entries()) {
      const { clusters = [], departed = [], following = [] } = story.unjoin("b").spec ?? {};
      expect(clusters.map(({ name }) => name)).not.toContain("b");
      expect(departed.map(({ name }) => name)).toEqual(had[index].filter((name) => name === "b"));
      expect(following).toEqual([...new Set(following)]);
    }
  });
});

test("nor does it lose its copy there when that member joins again", () => {
  inAnyWeb(200, ({ stories, had, settle, withdrawn }) => {
    for (const story of stories) delete story.members.b;
    settle();
    for (const story of stories) story.members.b = {};
    settle();
    expect([stories.map(membersOf), withdrawn]).toEqual([had, []]);
  });
});

test.each([
  { policy: only("b"), left: ["b"] },
  { policy: undefined, left: [] },
])("`withdraw` then leaves it in $left, as its leader is bound or not", ({ policy, left }) => {
  const { add, settle } = aNamespace();
  const [config, web] = [add(settings()), add(mounting("web"), only("b"))];
  settle();
  for (const story of [config, web]) delete story.members.b;
  settle();
  web.edit(policy);
  settle();

  config.members.b = {};
  config.step({ withdraw: "Delete" });
  expect(membersOf(config)).toEqual(left);
});

test("nor when its leader has lost its policy and its Placement while that member was away", () => {
  const { add, remove, settle, withdrawn } = aNamespace();
  const [config, web] = [add(settings()), add(mounting("web"), only("b"))];
  settle();
  for (const story of [config, web]) delete story.members.b;
  settle();
  web.edit(undefined);
  settle();
  remove(web);
  settle();

  config.members.b = {};
  settle();
  expect([membersOf(config), config.spec.frozen.reason, withdrawn]).toEqual([["b"], "NoPolicy", []]);
});

test("it thaws with a leader that has a policy again, though their member is still away", () => {
  const { add, settle } = aNamespace();
  const [config, web] = [add(settings()), add(mounting("web"), only("b"))];
  settle();
  for (const story of [config, web]) delete story.members.b;
  web.edit(undefined);
  settle();
  expect(config.spec.frozen.reason).toBe("NoPolicy");

  web.edit(only("b"));
  settle();
  expect([config.spec.frozen, config.spec.departed]).toMatchObject([undefined, [{ name: "b" }]]);
});

test("a chain ends with its head in the members that are there, while another is away", () => {
  const { add, remove, settle, withdrawn } = aNamespace();
  const [far, near] = [add(naming("far", [])), add(naming("near", ["far"]))];
  const web = add(naming("web", ["near"]), only("a", "b"));
  settle();
  for (const story of [far, near, web]) delete story.members.b;
  settle();
  remove(web);
  settle();
  expect([far.spec.frozen, withdrawn.sort()]).toEqual([undefined, ["far a Unneeded", "near a Unneeded"]]);
});

test("a bound leader in a member that is away does not thaw what was left behind in another", () => {
  const { add, remove, settle, withdrawn } = aNamespace();
  const [config, web, api] = [
    add(settings()),
    add(mounting("web"), only("a")),
    add(mounting("api"), only("b")),
  ];
  settle();
  for (const story of [config, web, api]) delete story.members.b;
  web.edit(undefined);
  settle();
  remove(web);
  settle();
  expect([membersOf(config), withdrawn]).toEqual([["a"], []]);
});

test("nor what was left behind in one that is away too", () => {
  const { add, remove, settle, withdrawn } = aNamespace();
  const [config, web, api] = [
    add(settings()),
    add(mounting("web"), only("a")),
    add(mounting("api"), only("b")),
  ];
  settle();
  for (const story of [config, web, api]) for (const name of ["a", "b"]) delete story.members[name];
  settle();
  web.edit(undefined);
  settle();
  remove(web);
  settle();

  for (const story of [config, api]) story.members.a = {};
  settle();
  expect([membersOf(config), withdrawn]).toEqual([["a"], []]);
});

test("a Placement that has a member which has left both as a member and as departed is mended", () => {
  const config = new Story(settings(), only("a", "b")).unjoin("b");
  config.spec = { ...config.spec, clusters: [{ name: "a" }, { name: "b" }], following: ["b"] };
  config.step();
  expect(config.spec).toMatchObject({ clusters: [{ name: "a" }], departed: [{ name: "b" }] });
});
