import fc from "fast-check";
import { expect, test } from "vitest";
import { Journal } from "./journal.ts";

test("a reader gets exactly the keys that changed since, or is told that they are forgotten", () => {
  const keys = fc.array(fc.constantFrom("a", "b", "c", "d"), { maxLength: 40 });
  fc.assert(
    fc.property(keys, fc.integer({ min: 1, max: 8 }), (changes, capacity) => {
      const journal = new Journal(capacity);
      for (const key of changes) journal.add(key);

      for (let revision = 0; revision <= changes.length; revision++) {
        const since = journal.since(revision);
        if (since) expect(since).toEqual(new Set(changes.slice(revision)));
        else expect(changes.length - revision).toBeGreaterThan(capacity);
      }
      expect(journal.since(changes.length + 1)).toBeUndefined();
      expect(journal.since(changes.length - 2 * capacity)).toBeUndefined();
    }),
    { seed: 1 },
  );
});
