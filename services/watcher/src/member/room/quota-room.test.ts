import { expect, test } from "vitest";
import { quotaRoomOf } from "./quota-room.ts";

const roomOf = (spec, used = {}) => quotaRoomOf({ metadata: { namespace: "shop" }, spec, status: { used } });

test("each resource has one name, and the tighter of its spellings counts", () => {
  const hard = { cpu: "4", "requests.cpu": "3", "limits.memory": "1Ki", pods: "9", "count/pods": "10" };
  const used = { cpu: "500m", "requests.cpu": "500m", "limits.memory": "2Ki", pods: "2", "count/pods": "5" };
  expect(roomOf({ hard }, used).left).toEqual({ "requests.cpu": 2500, "limits.memory": -1024, pods: 5 });
});

test("a quota of things that pods do not consume makes no record", () => {
  expect(roomOf({ hard: { services: "1", "requests.storage": "1Gi" } })).toBeUndefined();
});

test("scopes and the scope selector make one list", () => {
  const priority = { scopeName: "PriorityClass", operator: "In", values: ["high"] };
  const spec = {
    hard: { pods: "1" },
    scopes: ["BestEffort"],
    scopeSelector: { matchExpressions: [priority] },
  };
  expect(roomOf(spec).scopes).toEqual([{ scopeName: "BestEffort", operator: "Exists" }, priority]);
});
