import fc from "fast-check";
import { expect, test } from "vitest";
import { Leaders } from "./leaders.ts";
import { aNamespace, membersOf, mounting, naming, settings } from "./namespace-story.ts";
import { aPolicy, aSource, only, podsOf, Story } from "./testing.ts";

test("a dependency goes wherever its leaders go, leaves after them, and ends with the last", () => {
  const { add, remove, settle, withdrawn } = aNamespace();
  const [config, web, api] = [
    add(settings()),
    add(mounting("web"), only("a")),
    add(mounting("api"), only("a", "b")),
  ];
  settle();
  expect(config.spec).toMatchObject({ following: ["a", "b"], reason: "Followed" });

  api.edit(only("c"));
  settle();
  expect([membersOf(config), withdrawn]).toEqual([
    ["a", "c"],
    ["api a Moved", "api b Moved", "settings b Unneeded"],
  ]);

  [web, api].forEach(remove);
  settle();
  expect(config.spec).toBeUndefined();
});

test("its own policy's members are added to, and the edit of one takes nothing that a leader needs", () => {
  const { add, settle, withdrawn } = aNamespace();
  const config = add(settings(), only("a", "c"));
  add(mounting("web"), only("a", "b"));
  settle();
  config.edit(only("c"));
  settle();
  expect([membersOf(config), config.spec.following, withdrawn]).toEqual([["a", "b", "c"], ["a", "b"], []]);
});

test("it freezes with its leaders, and stays out of it if it says so", () => {
  const { add, settle } = aNamespace();
  const [config, web] = [add(settings()), add(mounting("web"), only("a"))];
  const aloof = add(settings({ name: "aloof", annotations: { "skerry.dev/follow": "false" } }));
  add(mounting("api", { configMap: { name: "aloof" } }), only("a"));
  settle();
  web.edit(undefined);
  settle();
  expect([membersOf(config), config.spec.frozen.reason, aloof.spec]).toEqual([["a"], "NoPolicy", undefined]);
});

test("a chain stays as it is when its frozen leader loses its Placement, and ends when its head is withdrawn", () => {
  const { add, remove, show, settle, withdrawn } = aNamespace();
  const [far, near] = [add(naming("far", [])), add(naming("near", ["far"]))];
  const web = add(naming("web", ["near"]), only("a"));
  settle();
  web.edit(undefined);
  settle();
  const frozen = [far.spec, near.spec];
  remove(web);
  settle();
  expect([far.spec, near.spec, withdrawn]).toEqual([...frozen, []]);

  near.step({ withdraw: "Delete" });
  show(near);
  settle();
  expect([far.spec, near.spec]).toEqual([undefined, undefined]);
});

test("one that is frozen can still say that it follows no longer", () => {
  const { add, settle } = aNamespace();
  const [config, web] = [add(settings()), add(mounting("web"), only("a"))];
  settle();
  web.edit(undefined);
  settle();
  config.source = settings({ annotations: { "skerry.dev/follow": "false" } });
  settle();
  expect(config.spec).toBeUndefined();
});

test("one that loses its policy follows on, and the copies that nothing names wait for `withdraw`", () => {
  const { add, settle, withdrawn } = aNamespace();
  const config = add(settings(), only("a", "b"));
  add(mounting("web"), only("a"));
  settle();
  config.edit(undefined);
  settle();
  expect([membersOf(config), config.spec.frozen, config.spec.warnings]).toEqual([
    ["a", "b"],
    undefined,
    [expect.stringContaining("in b stay")],
  ]);

  config.step({ withdraw: "Delete" });
  settle();
  expect([membersOf(config), withdrawn]).toEqual([["a"], ["settings b Withdrawn"]]);
});

test("one that an edit drops stays in the members that have yet to take the edit", () => {
  const { add, settle, withdrawn } = aNamespace();
  const [old, web] = [add(naming("old", [])), add(naming("web", ["old"]), only("a", "b"))];
  settle();
  Object.assign(web, { source: naming("web", ["typo"]), behind: ["b"] });
  settle();
  expect([membersOf(old), withdrawn]).toEqual([["b"], ["old a Unneeded"]]);

  web.behind = [];
  settle();
  expect([old.spec, web.spec.dependencies]).toEqual([undefined, [{ kind: "Service", name: "typo" }]]);
});

test("`withdraw` spares what a bound leader needs, though that is frozen, and not what an unbound one does", () => {
  const { add, settle } = aNamespace();
  const [config, web] = [add(settings()), add(mounting("web"), only("a"))];
  settle();
  web.edit({ schedulerProfile: "missing" });
  settle();
  expect(config.step({ withdraw: "Delete" }).spec.clusters).toMatchObject([{ name: "a" }]);

  web.edit(undefined);
  settle();
  expect(config.step({ withdraw: "Delete" }).spec.clusters).toEqual([]);
});

test("a Job that has ended does not follow its leader any further", () => {
  const { add, settle } = aNamespace();
  const job = add(aSource("Job", podsOf("1"), { name: "migrate" }));
  const web = add(
    aSource("Service", {}, { annotations: { "skerry.dev/depends-on": "Job/migrate" } }),
    only("a"),
  );
  job.attempts = { a: { state: "Complete" } };
  settle();
  web.edit(only("b"));
  settle();
  expect(membersOf(job)).toEqual(["a"]);
});

test("a claim that followed stays when its workload leaves", () => {
  const { add, remove, settle } = aNamespace();
  const claim = add(aSource("PersistentVolumeClaim", {}, { name: "disk" }));
  const web = add(mounting("web", { persistentVolumeClaim: { claimName: "disk" } }), only("a"));
  settle();
  web.edit(only("b"));
  settle();
  remove(web);
  settle();
  expect(membersOf(claim)).toEqual(["a", "b"]);
});

test("it adopts only where its leader's policy does, and is released along with an orphaned leader", () => {
  const leaders = new Leaders();
  const { spec } = new Story(mounting("web"), { ...only("a"), conflictResolution: "Adopt" });
  const config = new Story(settings(), undefined);
  const follow = (leader) => {
    leaders.set("Deployment.apps/shop/web", leader);
    config.following = leaders.followingOf("ConfigMap/shop/settings", () => "bound");
    return config.step().spec;
  };
  leaders.set("Deployment.apps/shop/api", new Story(mounting("api"), only("b")).spec);
  expect(follow(spec)).toMatchObject({ following: ["a", "b"], adopts: ["a"] });
  expect(
    follow({ ...spec, clusters: [], withdrawals: [{ cluster: "a", action: "Release" }] }).withdrawals,
  ).toMatchObject([{ action: "Release" }]);
});

test("in any web of dependencies, rings included, each object ends up just where a policy's object reaches it", () => {
  const names = ["s0", "s1", "s2", "s3", "s4"];
  const members = fc.subarray(["a", "b", "c"], { minLength: 1 });
  const object = fc.record({
    needs: fc.subarray(names),
    homes: fc.option(fc.tuple(members, members), { nil: undefined, freq: 2 }),
  });
  fc.assert(
    fc.property(fc.tuple(...names.map(() => object)), (objects) => {
      const { add, settle } = aNamespace();
      const stories = objects.map(({ needs, homes }, index) =>
        add(naming(names[index], needs), homes && only(...homes[0])),
      );
      settle();
      objects.forEach(
        ({ homes }, index) => homes && (stories[index].policy = aPolicy(only(...homes[1]), "p", "shop", 2)),
      );
      settle();

      const expected = objects.map(({ homes }) => new Set(homes?.[1]));
      for (const _ of names) {
        objects.forEach(({ needs }, index) =>
          needs.forEach((need) =>
            expected[index].forEach((member) => expected[names.indexOf(need)].add(member)),
          ),
        );
      }
      expect(stories.map(membersOf)).toEqual(expected.map((set) => [...set].sort()));
    }),
    { seed: 1, numRuns: 200 },
  );
});
