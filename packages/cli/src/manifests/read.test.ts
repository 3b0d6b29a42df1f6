import { execFileSync } from "node:child_process";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_BYTES } from "./limits.ts";
import { readManifests } from "./read.ts";

const yaml = (name: string) => `apiVersion: v1\nkind: Thing\nmetadata: {name: ${name}}\n`;

async function namesIn(...paths: string[]) {
  const documents = await readManifests(paths, new AbortController().signal);
  return documents.map(({ manifest }) => manifest.metadata.name);
}

async function aFolder(files: Record<string, string> = {}) {
  const folder = await mkdtemp(join(tmpdir(), "skerry-manifests-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), text);
  }
  return folder;
}

async function aPipe() {
  const pipe = join(await aFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  return pipe;
}

test("a folder is read in order, each file once, without what is hidden or no manifest", async () => {
  const folder = await aFolder({
    "c.YML": yaml("c"),
    "b/deep/b.json": '{"apiVersion": "v1", "kind": "Thing", "metadata": {"name": "b"}}',
    "a.yaml": yaml("a"),
    ".git/hidden.yaml": yaml("hidden"),
    "README.md": "{{",
    "package.json": '{"name": "shop"}',
    "kustomization.yaml": "kind: Kustomization\nresources: [a.yaml]",
    "Chart.yaml": "apiVersion: v2\nname: shop",
    "values-prod.yaml": "kind: Deployment",
  });
  await symlink(folder, join(folder, "b/loop"));
  await symlink(join(folder, "a.yaml"), join(folder, "z.yaml"));

  expect(await namesIn(folder, join(folder, "c.YML"))).toEqual(["a", "b", "c"]);
});

test.each([
  ["a.yaml", "metadata: {name: a}", "a.yaml:1: apiVersion: is missing"],
  ["a.yaml", `${yaml("a")}---\ndata: {}`, "a.yaml:5: apiVersion: is missing"],
  ["a.yaml", "404 Not Found", "a.yaml:1: expected an object"],
  ["kustomization.yaml", "namespace: shop", "kustomization.yaml:1: a kustomization has to be built first"],
  ["a.yaml", "# nothing", "no objects in"],
  ["a.txt", yaml("a"), "the folder has no .yaml, .yml or .json file"],
])("a folder with %s holding %j is refused", async (name, text, message) => {
  await expect(namesIn(await aFolder({ [name]: text }))).rejects.toThrow(message);
});

test("a missing file is named", async () => {
  await expect(namesIn(join(await aFolder(), "gone.yaml"))).rejects.toThrow("gone.yaml: no such file");
});

test("reads standard input", async () => {
  const stdin = vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from([Buffer.from(yaml("a"))]));
  onTestFinished(() => stdin.mockRestore());
  expect(await namesIn("-")).toEqual(["a"]);
});

test("reads a pipe", async () => {
  const pipe = await aPipe();
  const [names] = await Promise.all([namesIn(pipe), writeFile(pipe, yaml("a"))]);
  expect(names).toEqual(["a"]);
});

test("an interrupt ends the wait for a silent pipe", async () => {
  await expect(readManifests([await aPipe()], AbortSignal.timeout(20))).rejects.toThrow("timeout");
});

test("the limit is on all files together, and stops an endless one", async () => {
  const half = "#".repeat(MAX_BYTES / 2 + 1);
  await expect(namesIn(await aFolder({ "a.yaml": half, "b.yaml": half }))).rejects.toThrow(
    "b.yaml: the input is over",
  );
  await expect(namesIn("/dev/zero")).rejects.toThrow("/dev/zero: the input is over");
});
