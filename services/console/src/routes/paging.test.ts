import fc from "fast-check";
import { expect, test } from "vitest";
import { pageFrom } from "./paging.ts";

const same = (item) => item;
const inOrder = (items) => [...new Set(items)].sort((a, b) => (a < b ? -1 : 1));

test("what is there throughout is listed once and in order, whatever comes and goes between pages", () => {
  const names = fc.array(fc.string({ unit: "binary", maxLength: 3 }), { maxLength: 20 });
  fc.assert(
    fc.property(
      names,
      fc.infiniteStream(names),
      fc.integer({ min: 1, max: 7 }),
      (lasting, passing, limit) => {
        const seen = [];
        let token;
        do {
          const items = inOrder([...lasting, ...passing.next().value]);
          const page = pageFrom(items, same, { limit, continue: token });
          expect(page.items.length).toBeLessThanOrEqual(limit);
          seen.push(...page.items);
          token = page.continue;
        } while (token);

        expect(seen).toEqual(inOrder(seen));
        expect(seen).toEqual(expect.arrayContaining(lasting));
      },
    ),
    { seed: 1 },
  );
});

test("a full last page has no continuation", () => {
  expect(pageFrom(["a", "b"], same, { limit: 2 })).toEqual({ items: ["a", "b"] });
});

test.each(["", "nonsense", "WzI1XQ"])("the token %j is refused by its field", (token) => {
  expect(() => pageFrom([], same, { limit: 1, continue: token })).toThrow(
    expect.objectContaining({ code: 400, field: "continue" }),
  );
});
