import fc from "fast-check";
import { expect, test } from "vitest";
import { Lane } from "./lane.ts";

function drain(lane, isBusy = (_key) => false) {
  const taken = [];
  for (let key; (key = lane.take(isBusy));) taken.push(key);
  return taken;
}

test("a key of a quiet namespace waits for one key of a flooded one", () => {
  const lane = new Lane();
  for (const key of ["K/flood/1", "K/flood/2", "K/flood/3", "K/quiet/1"]) lane.add(key);
  expect(drain(lane)).toEqual(["K/flood/1", "K/quiet/1", "K/flood/2", "K/flood/3"]);
});

test("each key that is not busy comes once, in its namespace's order, and no namespace gets two turns ahead", () => {
  const key = fc.tuple(fc.constantFrom("a", "b", ""), fc.nat(9)).map(([space, n]) => `K/${space}/${n}`);
  const turns = fc.property(
    fc.array(key, { size: "medium" }),
    fc.array(key),
    fc.array(key),
    (added, deleted, busy) => {
      const lane = new Lane();
      for (const one of added) lane.add(one);
      for (const one of deleted) lane.delete(one);
      const waiting = [...new Set(added)].filter((one) => !deleted.includes(one));
      expect(lane.size).toBe(waiting.length);

      const taken = drain(lane, (one) => busy.includes(one));
      const peers = (keys, one) => keys.filter((other) => other.split("/")[1] === one.split("/")[1]);
      const free = waiting.filter((one) => !busy.includes(one));
      for (const one of waiting) expect(peers(taken, one)).toEqual(peers(free, one));
      const rounds = taken.map((one) => peers(taken, one).indexOf(one));
      expect(rounds).toEqual(rounds.toSorted((a, b) => a - b));
      expect(waiting.filter((one) => lane.has(one))).toHaveLength(waiting.length - free.length);
    },
  );
  fc.assert(turns, { seed: 7 });
});
