import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, expect, test } from "vitest";
import { type Layout, layoutOf } from "../layout.ts";
import { writeJson } from "../private-file.ts";
import { isAlive, startTimeOf } from "./identity.ts";
import { type Daemon, ProcessTable } from "./table.ts";

let layout: Layout;
let table: ProcessTable;

beforeEach(() => {
  layout = layoutOf(mkdtempSync(join(tmpdir(), "skerry-test-")));
  table = new ProcessTable(layout);
});

afterEach(async () => {
  for (const { part } of table.running()) await table.stop(part, { kill: true });
  rmSync(layout.dir, { recursive: true });
});

const logOf = (name: string) => readFileSync(layout.log(name), "utf8");

function daemon(name: string, script?: string): Daemon {
  const idle = `process.on("SIGTERM", () => { console.log("goodbye"); process.exit(); });
    setInterval(() => {}, 1000); console.log("listening");`;
  return {
    name,
    argv: [process.execPath, "-e", script ?? idle],
    probe: async () => expect(logOf(name)).toContain("listening"),
  };
}

test("another command finds a part's processes, and stops those alone", async ({ signal }) => {
  for (const name of ["a", "a.etcd", "b", "b"]) await table.start(daemon(name), signal);
  const started = table.running();

  await new ProcessTable(layout).stop("a");

  expect(started.filter(isAlive).map(({ name }) => name)).toEqual(["b"]);
  expect(logOf("a")).toContain("goodbye");
  expect(logOf("b")).toBe("listening\n");
});

test("a kill gives no notice, and a frozen process still stops cleanly", async ({ signal }) => {
  for (const name of ["killed", "frozen"]) await table.start(daemon(name), signal);
  for (const { pid } of table.running("frozen")) process.kill(pid, "SIGSTOP");

  await table.stop("killed", { kill: true });
  await table.stop("frozen");

  expect(table.running()).toEqual([]);
  expect(logOf("killed")).not.toContain("goodbye");
  expect(logOf("frozen")).toContain("goodbye");
});

test("a process that merely has a recorded pid is left alone", async ({ signal }) => {
  await table.start(daemon("stranger"), signal);
  const [stranger] = table.running();
  writeJson(layout.record("old"), { pid: stranger?.pid, birth: "before the reboot" });

  await table.stop("old", { kill: true });

  expect(table.running()).toEqual([stranger]);
});

test("a daemon that dies while starting is quoted, from this run only", async ({ signal }) => {
  await expect(table.start(daemon("a", `console.error("first")`), signal)).rejects.toThrow(/first/);
  await expect(table.start(daemon("a", `console.error("no disk")`), signal)).rejects.toMatchObject({
    message: "a ended while starting: no disk",
    nextStep: `See ${layout.log("a")}.`,
  });
});

test("a program that has gone is named", async ({ signal }) => {
  const argv = [join(layout.dir, "absent")];
  await expect(table.start({ name: "a", argv }, signal)).rejects.toThrow(/cannot start a: .*absent/);
});

test("the start time is read whatever the program is called, and a zombie has none", () => {
  const stat = (name: string, state: string, threads: number) =>
    `7 (${name}) ${state} ${"0 ".repeat(16)}${threads} 0 4242 0 0\n`;
  const property = fc.property(fc.string({ unit: fc.constantFrom(")", "(", " ", "Z", "1") }), (name) => {
    expect(startTimeOf(stat(name, "S", 1))).toBe("4242");
    expect(startTimeOf(stat(name, "Z", 3))).toBe("4242");
    expect(startTimeOf(stat(name, "Z", 1))).toBeUndefined();
  });
  fc.assert(property, { seed: 1 });
});
