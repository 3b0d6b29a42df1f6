import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { writeJson } from "../private-file.ts";
import { withLock } from "./lock.ts";

let folder: string;
beforeEach(() => void (folder = mkdtempSync(join(tmpdir(), "skerry-test-"))));
afterEach(() => rmSync(folder, { recursive: true }));

test("holders take turns", async ({ signal }) => {
  const counter = join(folder, "counter");
  await writeFile(counter, "0");
  const increment = async () => writeFile(counter, String(Number(await readFile(counter, "utf8")) + 1));

  await Promise.all(Array.from({ length: 10 }, () => withLock(folder, signal, increment)));

  expect(await readFile(counter, "utf8")).toBe("10");
});

test("a dead holder's claim holds nothing", async ({ signal }) => {
  writeJson(join(folder, "old.json"), { pid: process.pid, birth: "before the reboot" });

  expect(await withLock(folder, signal, async () => "held")).toBe("held");
  expect(readdirSync(folder)).toEqual([]);
});

test("a waiter gives up when its signal aborts", async ({ signal }) => {
  await withLock(folder, signal, async () => {
    const patience = new AbortController();
    const waiter = withLock(folder, patience.signal, async () => "held");
    patience.abort();
    await expect(waiter).rejects.toThrow(/abort/);
  });
});
