import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { Decoder, encode, isPart, partSubject } from "./record.ts";
import { subjectOf } from "./subject.ts";
import { hubTopic } from "./topic.ts";

const topic = hubTopic("test.v1", z.string());
const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.stringMatching(/^[.*> _~2e]{0,4}$/),
  fc.string({ minLength: 400 }),
);
const key = fc.tuple(text, text).map(([namespace, name]) => `Role/${namespace}/${name}`);

test("a subject has no wildcard, space or empty token, and belongs to one key", () => {
  fc.assert(
    fc.property(key, key, (a, b) => {
      const subject = subjectOf("prefix", a);
      expect(subject).toMatch(/^prefix\.(p\d+|fleet)(\.[\w-]{1,300})+$/);
      expect(isPart(subject)).toBe(false);
      expect(subject === subjectOf("prefix", b)).toBe(a === b);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("stored subjects are fixed, and a namespace keeps to one partition", () => {
  const keys = [
    "Deployment.apps/shop/web",
    "dispatcher/Secret/shop/a.b",
    "ClusterRole//system:x*>y",
    "snapshot",
  ];
  expect(keys.map((one) => subjectOf("x", one))).toMatchInlineSnapshot(`
    [
      "x.p54.Deployment_2e_apps.shop.web",
      "x.p54.dispatcher.Secret.shop.a_2e_b",
      "x.fleet.ClusterRole._.system_3a_x_2a__3e_y",
      "x.fleet.snapshot",
    ]
  `);
});

test("a value comes back whole, however small the broker's limit", () => {
  fc.assert(
    fc.property(
      key,
      fc.string({ unit: "grapheme", maxLength: 300 }),
      fc.integer({ min: 1, max: 500 }),
      (at, value, limit) => {
        const subject = subjectOf(topic.prefix, at);
        const { head, parts } = encode({ key: at, value }, limit);
        const decoder = new Decoder(topic);
        for (const [index, part] of parts.entries()) {
          expect(part.length).toBeLessThanOrEqual(limit);
          expect(decoder.decode(partSubject(subject, index), part)).toBeUndefined();
        }
        expect(decoder.decode(subject, head)).toEqual({ key: at, value });
      },
    ),
    { seed: 1 },
  );
});

test("a head is refused with the parts of another value", () => {
  const subject = subjectOf(topic.prefix, "a");
  const decoder = new Decoder(topic);
  encode({ key: "a", value: "new value" }, 10).parts.forEach((part, i) =>
    decoder.decode(partSubject(subject, i), part),
  );
  expect(() => decoder.decode(subject, encode({ key: "a", value: "old value" }, 10).head)).toThrow("parts");
});

test("a record cannot speak for a key other than its subject's", () => {
  const { head } = encode({ key: "b", value: "x" }, 1000);
  expect(() => new Decoder(topic).decode(subjectOf(topic.prefix, "a"), head)).toThrow("does not match");
});
