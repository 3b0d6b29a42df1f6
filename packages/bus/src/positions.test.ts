import fc from "fast-check";
import { expect, test } from "vitest";
import { Positions } from "./positions.ts";

const step = fc.record({
  key: fc.constantFrom("a", "b", "c", "d"),
  does: fc.constantFrom("put", "put", "put", "delete", "sweep"),
});

test("what a mirror vouches for, with the stream from there on, is the stream, however far it lags", () => {
  fc.assert(
    fc.property(fc.array(step), fc.array(step), (seen, unseen) => {
      const [positions, stream] = [new Positions(), new Map()];
      let sequence = 0;
      const play = ({ key, does }, isSeen) => {
        // A tombstone outlasts any reader's lag.
        if (does === "sweep") return stream.get(key)?.isSwept && stream.delete(key);
        stream.set(key, { sequence: ++sequence, isSwept: does === "delete" && isSeen });
        if (isSeen) positions.note(key, sequence, { key, value: does === "put" ? 1 : undefined });
      };
      for (const one of seen) play(one, true);
      for (const one of unseen) play(one, false);

      const stored = [...stream].map(([key, message]) => [key, message.sequence]);
      const rest = stored.filter(([, at]) => at > positions.end);
      expect(new Map([...positions.upTo(positions.end), ...rest])).toEqual(new Map(stored));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("it vouches for every value before the first tombstone or part, and for none once a message is unreadable", () => {
  const positions = new Positions();
  positions.note("a", 3, { key: "a", value: 1 });
  positions.note("b", 5, { key: "b", value: 1 });
  positions.note("c.~0", 6, undefined);
  positions.note("a", 7, { key: "a", value: 2 });
  expect([positions.end, ...positions.upTo(5)]).toEqual([5, ["b", 5]]);
  positions.note("b", 8, undefined);
  expect([positions.end, ...positions.upTo(5)]).toEqual([0]);
});
