import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { cloudEventOf, eventSchemas } from "./events.ts";

test("an occurrence keeps its id whenever it is told, and another gets another", () => {
  const idOf = (occasion, time) =>
    cloudEventOf("status", { name: "cluster.ready", data: { cluster: "a" }, occasion }, new Date(time)).id;
  expect(idOf("1", 0)).toBe(idOf("1", 5000));
  expect(idOf("1", 0)).not.toBe(idOf("2", 0));
});

test("docs/events.md lists every event with its fields", () => {
  const page = readFileSync(new URL("../../../docs/events.md", import.meta.url), "utf8").split("\n");
  for (const [name, schema] of Object.entries(eventSchemas)) {
    const row = page.find((line) => line.startsWith(`| \`${name}\``));
    for (const field of Object.keys(schema.shape)) expect(row, name).toContain(`\`${field}\``);
  }
});
