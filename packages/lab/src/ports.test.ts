import { once } from "node:events";
import { createServer } from "node:net";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { assignPorts, isFree, LOOPBACK, portOf } from "./ports.ts";

const nearby = fc.integer({ min: 15_000, max: 15_020 });
const names = fc.uniqueArray(fc.constantFrom("a", "b", "c", "d", "e"));

test("each name gets a free port of its own, and keeps its earlier one unless that is taken", async () => {
  const earlierPorts = fc.uniqueArray(nearby, { minLength: 5, maxLength: 5 });
  const offsets = fc.constantFrom(0, 7, 14_999);

  const property = fc.asyncProperty(
    names,
    names,
    earlierPorts,
    fc.array(nearby),
    offsets,
    async (...drawn) => {
      const [wanted, known, old, taken, offset] = drawn;
      const earlier = Object.fromEntries(known.map((name, i) => [name, old[i] ?? 0]));
      const ports = await assignPorts(wanted, earlier, {
        offset,
        isFree: async (port) => !taken.includes(port),
      });

      expect(new Set(Object.values(ports)).size).toBe(new Set([...wanted, ...known]).size);
      for (const name of wanted) expect(taken).not.toContain(portOf(ports, name));
      for (const [name, port] of Object.entries(earlier))
        if (!taken.includes(port)) expect(ports[name]).toBe(port);
    },
  );
  await fc.assert(property, { seed: 1 });
});

test("a port that somebody listens on is not free", async () => {
  const port = portOf(await assignPorts(["any"], {}), "any");
  expect(await isFree(port)).toBe(true);

  const server = createServer().listen(port, LOOPBACK);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  expect(await isFree(port)).toBe(false);
});

test("with no port free, the search ends and says so", async () => {
  await expect(assignPorts(["any"], {}, { offset: 0, isFree: async () => false })).rejects.toThrow(/no port/);
});
