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
