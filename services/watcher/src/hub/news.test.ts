import fc from "fast-check";
import { expect, test } from "vitest";
import { gistOf, newsOf, newsOfFleet } from "./news.ts";

const own = (kind, name, content, generation = 1) =>
  gistOf({
    apiVersion: "skerry.dev/v1alpha1",
    kind,
    metadata: { name, uid: name, resourceVersion: "1", generation },
    ...content,
  });
const resource = { apiVersion: "v1", kind: "ConfigMap", name: "settings" };
const placed = (spec, generation) =>
  own("Placement", "p", { spec: { resource, clusters: [], ...spec } }, generation);
const member = (name, status) =>
  own("Cluster", name, {
    spec: {},
    status: status && {
      conditions: [
        { type: "Ready", status, reason: "R", message: "", lastTransitionTime: "2030-01-01T00:00:00Z" },
      ],
    },
  });
const namesOf = (news) => news.map(({ name }) => name);

test.each([
  [{}, { clusters: [{ name: "a" }] }, ["placement.changed"]],
  [
    {},
    { frozen: { reason: "NoPolicy", message: "" }, held: "an edit" },
    ["placement.frozen", "placement.held"],
  ],
  [{ unserved: ["a", "b"] }, { unserved: ["a"] }, []],
  [{ unserved: ["a"] }, { unserved: ["a", "b"] }, ["placement.unserved"]],
  [{ beyondRoom: [{ name: "a", replicas: 2 }] }, { beyondRoom: [{ name: "a", replicas: 1 }] }, []],
  [
    { beyondRoom: [{ name: "a", replicas: 2 }] },
    { beyondRoom: [{ name: "a", replicas: 3 }] },
    ["placement.overcommitted"],
  ],
])("a Placement that goes from %j to %j", (before, after, names) => {
  expect(namesOf(newsOf(placed(before), placed(after, 2)))).toEqual(names);
  expect(newsOf(placed(after, 2), placed(after, 3))).toEqual([]);
});

test("the changes of any history join up, so a subscriber can follow the shares by them alone", () => {
  const shares = fc
    .subarray(["a", "b"])
    .chain((names) =>
      fc.tuple(...names.map((name) => fc.record({ name: fc.constant(name), replicas: fc.nat(2) }))),
    );
  fc.assert(
    fc.property(fc.array(shares, { minLength: 1 }), (history) => {
      const gists = history.map((clusters, index) => placed({ clusters }, index + 1));
      const news = gists.flatMap((gist, index) => newsOf(gists[index - 1], gist));
      const known = news.reduce(
        (before, { data }) => (expect(data.previous).toEqual(before), data.clusters),
        [],
      );
      expect(known).toEqual(history.at(-1));
      expect(new Set(news.map(({ occasion }) => occasion)).size).toBe(news.length);
    }),
    { seed: 1 },
  );
});

test.each([
  [undefined, undefined, []],
  [undefined, "True", ["cluster.ready"]],
  [undefined, "False", ["cluster.unreachable"]],
  ["True", "Unknown", ["cluster.unreachable"]],
  ["Unknown", "False", []],
  ["False", "True", ["cluster.ready"]],
])("a member whose Ready goes from %s to %s", (before, after, names) => {
  expect(namesOf(newsOf(member("a", before), member("a", after)))).toEqual(names);
});

test("the doubt begins and ends with the member that tips the balance, also by leaving", () => {
  const fleet = (...statuses) => statuses.map((status, index) => member(`m${index}`, status));
  const [one, two] = [fleet("False", "True", "True"), fleet("False", "False", "True")];
  expect(newsOfFleet("h", fleet("True", "True", "True"), one)).toEqual([]);
  expect(newsOfFleet("h", one, two)).toMatchObject([{ name: "hub.doubting", data: { away: ["m0", "m1"] } }]);
  expect(namesOf(newsOfFleet("h", two, two.slice(1)))).toEqual(["hub.confident"]);
});
