import { expect, test } from "vitest";
import { NOW } from "../testing.ts";
import { endingsOf, spareLendersOf } from "./abandonment.ts";
import { statusOf } from "./status.ts";

const live = (clusters, withNodes = clusters) => ({
  metadata: { name: "live" },
  spec: { clusters },
  status: { nodes: withNodes.map((cluster) => ({ cluster })) },
});
const deleted = (clusters, withNodes = clusters, name = "deleted") => ({
  ...live(clusters, withNodes),
  metadata: { name, deletionTimestamp: NOW.toISOString() },
});
const failing = (member, reason) => new Map([[member, { reason }]]);

test("a lender that is taken out of every set loses the account, though no set is deleted", () => {
  expect(spareLendersOf([live(["lagos"], ["lagos", "osaka"])])).toEqual(["osaka"]);
});

test("it is asked until the account is closed, and again only when the set is deleted or the host has been back", () => {
  const after = (set, reason, closed?) => {
    const findings = { host: { reason, message: "" }, loans: new Map(), closed };
    return { ...set, status: statusOf(set, findings, NOW) };
  };
  const refused = after(live(["lagos"], ["lagos", "osaka"]), "UnknownMember", []);
  const closed = after(refused, "UnknownMember", ["osaka"]);

  expect([refused, closed].map((set) => spareLendersOf([set]))).toEqual([["osaka"], []]);
  expect(closed.status.nodes.map(({ cluster }) => cluster)).toEqual(["lagos", "osaka"]);
  expect(after(closed, "UnknownMember", [])).toEqual(closed);
  expect(spareLendersOf([{ ...closed, metadata: deleted([]).metadata }])).toEqual(["lagos", "osaka"]);
  expect(spareLendersOf([after(closed, "NoKubelet")])).toEqual(["osaka"]);
});

test("a lender that a live set wants keeps it, with or without a node", () => {
  expect(spareLendersOf([deleted(["lagos"], ["osaka"]), live(["osaka", "quito"], [])])).toEqual(["lagos"]);
});

test("a deleted set waits for its former lender, and no other set does", () => {
  const sets = [deleted(["lagos"], ["osaka"]), deleted(["lagos"], [], "other"), live(["quito"])];
  expect(endingsOf(sets, failing("osaka", "Suspended"))).toMatchObject({
    ended: ["other"],
    owed: { reason: "Suspended" },
  });
  expect(endingsOf(sets, new Map()).ended).toEqual(["deleted", "other"]);
});

test.each([
  ["lagos", "MemberUnreachable", []],
  ["lagos", "UnknownMember", ["deleted"]],
  ["lagos", "PullMember", ["deleted"]],
  ["lagos", "AccountNotClosed", []],
])("of a set that names only lagos, %s being %s ends %j", (member, reason, ended) => {
  expect(endingsOf([deleted(["lagos"])], failing(member, reason)).ended).toEqual(ended);
});
