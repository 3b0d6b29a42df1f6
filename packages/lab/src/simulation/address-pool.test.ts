import { isIPv4 } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { AddressPool } from "./address-pool.ts";

test("an owner keeps its address until it is released, and shares it with nobody", () => {
  const steps = fc.array(fc.record({ owner: fc.constantFrom("old", "a", "b", "c"), release: fc.boolean() }));
  const property = fc.property(steps, (plot) => {
    const pool = new AddressPool();
    const held = new Map([["old", "10.244.0.2"]]);
    pool.hold("old", "10.244.0.2");

    for (const { owner, release } of plot) {
      const address = pool.addressOf(owner);
      expect(address).toBe(held.get(owner) ?? address);
      held.set(owner, address);
      expect(new Set(held.values()).size).toBe(held.size);
      if (release && held.delete(owner)) pool.release(owner);
    }
  });
  fc.assert(property, { seed: 1 });
});

test("a full pool refuses, and then gives out what is released", () => {
  const pool = new AddressPool();
  const all = Array.from({ length: 256 * 254 }, (_, i) => pool.addressOf(`pod-${i}`));
  expect(all.every((address) => isIPv4(address))).toBe(true);
  expect(() => pool.addressOf("late")).toThrow(/taken/);

  pool.release("pod-300");
  expect(pool.addressOf("late")).toBe(all[300]);
});
