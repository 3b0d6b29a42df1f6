import { Mirror } from "@skerry/bus";
import { expect, test } from "vitest";
import { Orders } from "./orders.ts";

test("an order counts only for this joining of the member, and in this epoch", () => {
  const mirror = new Mirror();
  const order = (name, joined, version) =>
    mirror.accept({ key: `dispatcher/Secret/shop/${name}`, value: { action: "delete", joined, version } });
  order("current", "uid", "2.10");
  order("before-the-restore", "uid", "1.900");
  order("before-the-unjoin", "older", "2.10");

  const orders = new Orders(mirror, { joined: "uid", epoch: 2 });
  expect(orders.keys().filter((key) => orders.get(key))).toEqual(["Secret/shop/current"]);
});

test("an order is news until it has an answer, unless it is to hold", () => {
  const mirror = new Mirror();
  for (const action of ["delete", "hold"])
    mirror.accept({
      key: `dispatcher/Secret/shop/${action}`,
      value: { action, joined: "uid", version: "1.1", digest: "new" },
    });

  const orders = new Orders(mirror, { joined: "uid", epoch: 1 });
  const newsGiven = (outcome) => orders.keys().filter((key) => orders.isNews(key, outcome));
  expect([undefined, { digest: "old" }, { digest: "new" }].map(newsGiven)).toEqual([
    ["Secret/shop/delete"],
    ["Secret/shop/delete"],
    [],
  ]);
});
