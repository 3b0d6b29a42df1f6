import fc from "fast-check";
import { expect, test } from "vitest";
import { historyOf } from "./history.ts";

const signal = new AbortController().signal;

/** A log of the sequences from `first` to `last`, which counts how many are read from outside its memory. */
function aLog(first, last, inMemory) {
  const log = {
    fetched: 0,
    span: async () => ({ first: { sequence: first }, last: { sequence: last } }),
    inMemory: { from: Math.max(1, last - inMemory + 1), to: last },
    async *between(from, to) {
      log.fetched += Math.max(0, Math.min(to + 1, log.inMemory.from) - from);
      for (let sequence = from; sequence <= to; sequence++) yield { sequence };
    },
  };
  return log;
}

async function pagesOf(log, limit, isWanted) {
  const pages = [];
  let before;
  do {
    const search = { before, limit, isWanted: async ({ sequence }) => isWanted(sequence) };
    const page = await historyOf(log, search, signal);
    pages.push(page.entries.map(({ sequence }) => sequence));
    before = page.before;
  } while (before);
  return pages;
}

test("the pages hold each wanted event that is still stored once, the latest first", async () => {
  const count = (max) => fc.integer({ min: 0, max });
  await fc.assert(
    fc.asyncProperty(
      count(900),
      count(900),
      count(2000),
      count(300),
      count(50),
      async (gone, kept, memory, gap, more) => {
        const isWanted = (sequence) => sequence % (gap + 20) === 0;
        const pages = await pagesOf(aLog(gone + 1, gone + kept, memory), more + 5, isWanted);

        const stored = Array.from({ length: kept }, (_, index) => gone + kept - index);
        expect(pages.flat()).toEqual(stored.filter(isWanted));
        expect(Math.max(...pages.map((page) => page.length))).toBeLessThanOrEqual(more + 5);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test("a search for a rare event reads only so much for each page, and still finds it", async () => {
  const log = aLog(1, 45_000, 100);
  expect(await pagesOf(log, 10, (sequence) => sequence === 3)).toEqual([[], [], [3]]);
  expect(log.fetched).toBe(44_900);
});
