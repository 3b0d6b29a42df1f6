import { Mirror } from "@skerry/bus";
import { expect, test } from "vitest";
import { HubView } from "./hub-view.ts";

const snapshot = (fields) => ({
  key: "snapshot",
  value: { type: "snapshot", id: "hub", epoch: 1, ...fields },
});

test("a view is trusted only when the watcher is done, all has arrived, and the hub is not a restored one", () => {
  const mirror = new Mirror();
  const view = new HubView(mirror, new AbortController().signal);
  const after = (entry) => {
    mirror.accept(entry);
    expect(view.trusted).toBeUndefined();
    mirror.drain();
    return view.trusted;
  };

  expect(after(snapshot({ complete: false }))).toBeUndefined();
  expect(after(snapshot({ complete: true }))).toMatchObject({ id: "hub" });
  expect(after(snapshot({ complete: true, restored: "it went back" }))).toBeUndefined();
  expect(view.snapshot).toMatchObject({ restored: "it went back" });
});

test("a policy that does not parse is not taken for an absent one", () => {
  const mirror = new Mirror();
  const view = new HubView(mirror, new AbortController().signal);
  const key = "PropagationPolicy.skerry.dev/shop/newer";

  mirror.accept({ key, value: { type: "object", object: { spec: { mode: "FromALaterRelease" } } } });
  expect(["shop", "other"].map((namespace) => view.unreadablePolicyFor(namespace))).toEqual([key, undefined]);
  mirror.accept({ key, value: undefined });
  expect(view.unreadablePolicyFor("shop")).toBeUndefined();
});
