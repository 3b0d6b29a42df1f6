import { expect, test } from "vitest";
import { Stopwatch } from "./stopwatch.ts";

const [pending, applied, frozen] = [
  { state: "Pending", settled: false },
  ...["Applied", "Frozen"].map((state) => ({ state, settled: true })),
];

test("an edit is timed until the last member answers, and what stood, a status write and a freeze are not", () => {
  const observed = [];
  let now = 0;
  const watch = new Stopwatch(
    (seconds) => observed.push(seconds),
    () => (now += 1000),
  );

  watch.saw("web", "1", false);
  watch.saw("web", "1", true);
  watch.heard("web", [applied]);
  watch.saw("web", "2", true);
  watch.heard("web", [frozen]);
  expect(observed).toEqual([]);

  watch.saw("web", "3", true);
  watch.heard("web", [applied, pending]);
  now += 2000;
  watch.saw("web", "4", true);
  watch.heard("web", [applied, applied]);
  watch.heard("web", [applied, applied]);
  expect(observed).toEqual([3]);
});
