import fc from "fast-check";
import { expect, test } from "vitest";
import { addAmounts, amountsOf, quantitiesOf } from "./amounts.ts";

test("CPU is in thousandths, and everything is rounded up", () => {
  expect(amountsOf({ cpu: 0.1, "requests.cpu": "2.007", "limits.cpu": "100u", memory: "1.1Gi" })).toEqual({
    cpu: 100,
    "requests.cpu": 2007,
    "limits.cpu": 1,
    memory: 1_181_116_007,
  });
});

test("what does not parse is skipped, and no name reaches the prototype", () => {
  const amounts = amountsOf(JSON.parse('{"cpu": "lots", "__proto__": "1", "constructor": "2"}'));
  expect(Object.entries(addAmounts({}, amounts))).toEqual([["constructor", 2]]);
  expect(amountsOf(["1"])).toEqual({});
});

test("quantities are written as people write them", () => {
  const written = {
    cpu: "48",
    "limits.cpu": "500m",
    memory: "192Gi",
    storage: "500G",
    "hugepages-2Mi": "0",
    pods: "1024",
  };
  expect(quantitiesOf(amountsOf(written))).toEqual(written);
});

test("amounts survive being written and read", () => {
  const name = fc.constantFrom("cpu", "limits.cpu", "memory", "pods", "example.com/gpu");
  const round = fc.tuple(
    fc.integer({ min: -4096, max: 4096 }),
    fc.constantFrom(1, 1000, 2 ** 20, 1e9, 2 ** 40),
  );
  const amount = fc.oneof(
    fc.maxSafeInteger(),
    round.map(([count, unit]) => count * unit),
  );
  fc.assert(
    fc.property(fc.dictionary(name, amount), (amounts) => {
      expect(amountsOf(quantitiesOf(amounts))).toEqual(amounts);
    }),
    { seed: 1 },
  );
});
