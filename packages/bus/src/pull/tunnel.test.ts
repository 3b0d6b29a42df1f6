import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { Tunnel } from "./tunnel.ts";

/** Two ends, joined by a wire that keeps the order and may lose frames. */
function aPair(isLost = (_frame) => false) {
  const wire = (to) => (frame) => isLost(frame) || queueMicrotask(() => ends[to].receive(frame));
  const ends = [new Tunnel(wire(1)), new Tunnel(wire(0))];
  return ends;
}

test("whatever is written arrives whole and in order", async () => {
  const sizes = fc.array(fc.oneof(fc.nat(20), fc.nat(400_000)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(sizes, async (lengths) => {
      const [near, far] = aPair();
      const chunks = lengths.map((length, index) => Buffer.alloc(length, index));
      for (const chunk of chunks) near.write(chunk);
      near.end(() => near.destroy());
      expect((await buffer(far)).equals(Buffer.concat(chunks))).toBe(true);
    }),
    { seed: 6 },
  );
});

test("a writer is held back while nobody reads", async () => {
  const [near, far] = aPair();
  near.write(Buffer.alloc(5_000_000));
  await once(far, "readable");
  await new Promise(setImmediate);
  expect(far.readableLength).toBeLessThan(300_000);
  near.destroy();
});

test("a lost frame, and a silent peer, are errors and never an early end", async ({ onTestFinished }) => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => vi.useRealTimers());
  const [near, far] = aPair((frame) => frame.length > 5);
  near.end("lost");
  vi.advanceTimersByTime(5000);
  await expect(buffer(far)).rejects.toThrow("lost a frame");

  const [lonely] = aPair(() => true);
  vi.advanceTimersByTime(20_000);
  await expect(buffer(lonely)).rejects.toThrow("fallen silent");
});
