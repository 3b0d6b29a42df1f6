import { expect, test } from "vitest";
import { DETECTION_MS, Judge } from "./judge.ts";

const seen = (edit, more = {}) => ({
  uid: "u",
  revision: `${edit}`,
  edit,
  ready: 0,
  isObserved: false,
  ...more,
});

function aJudge({ deletedAt = 0, mayMove = false, isDuplicated = false } = {}, ...sightings) {
  const judge = new Judge(["a", "b"], {
    deletedAt: () => deletedAt,
    mayMove: () => mayMove,
    isDuplicated: () => isDuplicated,
  });
  for (const [cluster, object] of sightings) judge.saw(cluster, "web", object);
  return judge;
}

test.each([
  ["a deletion that nobody asked for", {}, [seen(1), undefined], "should exist"],
  ["the same, hidden by a new copy", {}, [seen(1), seen(1, { uid: "new" })], "should exist"],
  [
    "a deletion that comes after the name was used again",
    { deletedAt: 2 },
    [seen(3), undefined],
    "should exist",
  ],
  ["a move with no replacement", { mayMove: true }, [seen(1), undefined], "should exist"],
  ["an older edit", {}, [seen(2), seen(1)], "went back from edit 2 to 1"],
  ["an older edit after a deletion", { deletedAt: 3 }, [seen(2), undefined, seen(1)], "went back"],
  ["a change to a foreign object", {}, [seen(undefined), seen(1)], "was changed"],
  ["its deletion", { deletedAt: 9 }, [seen(undefined), undefined], "was deleted"],
])("it objects to %s", (_name, rules, objects, message) => {
  const { violations } = aJudge(rules, ...objects.map((object) => ["a", object]));
  expect(violations).toEqual([expect.stringContaining(message)]);
});

test("it allows a deletion that was asked for, and a move that has a replacement", () => {
  expect(aJudge({ deletedAt: 2 }, ["a", seen(1)], ["a", undefined], ["a", seen(3)]).violations).toEqual([]);
  expect(aJudge({ mayMove: true }, ["a", seen(1)], ["b", seen(1)], ["a", undefined]).violations).toEqual([]);
});

test("replicas in a member that is down may be counted for the detection time, from when Skerry is able", () => {
  const judge = aJudge({}, ["hub", seen(1, { ready: 2 })], ["a", seen(1, { ready: 2 })]);
  for (const now of [0, 2 * DETECTION_MS]) judge.weighStatus(now, 0);
  judge.setDown("a", true);
  for (const now of [3 * DETECTION_MS, 5 * DETECTION_MS]) judge.weighStatus(now, 4 * DETECTION_MS);
  expect(judge.violations).toEqual([]);
  judge.weighStatus(5 * DETECTION_MS + 1, 4 * DETECTION_MS);
  expect(judge.violations).toEqual([
    expect.stringContaining("counted 2 ready replicas of web, and there were 0"),
  ]);
});

test.each([
  ["an edit", {}, seen(1)],
  ["an object", { isDuplicated: true }, undefined],
])("%s that a member lacks is not observed", (_name, rules, copy) => {
  const judge = aJudge(rules, ["hub", seen(2, { isObserved: true })], ["a", seen(2)], ["b", copy]);
  for (const now of [0, DETECTION_MS + 1]) judge.weighStatus(now, 0);
  expect(judge.violations).toContainEqual(expect.stringContaining("b lacked its last edit"));
});

test.each([
  [seen(1), [expect.stringContaining("web in b lacked edit 2")]],
  [seen(3), []],
])("an edit that was called observed is still owed after the next", (copy, violations) => {
  const judge = aJudge({ isDuplicated: true }, ["hub", seen(2, { isObserved: true })], ["a", seen(2)]);
  judge.weighStatus(0, 0);
  judge.saw("hub", "web", seen(3));
  judge.saw("b", "web", copy);
  judge.weighStatus(DETECTION_MS + 1, 0);
  expect(judge.violations).toEqual(violations);
});
