/**
 * Bundles the command into dist/, while other processes may be running from it or bundling too.
 *
 * Chunks are named by their content and the entry is replaced last, by a rename, so whoever loads an entry
 * finds all of its chunks. Old chunks stay for a while, for processes that have yet to import them.
 */
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installIfNeeded, root } from "./checkout.mjs";

const dist = join(root, "dist");
const chunks = join(dist, "chunks");
export const entry = join(dist, "skerry.js");

const KEEP_MS = 10 * 60_000;
// Bundled CommonJS dependencies require Node's own modules.
const BANNER = `import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);`;

/** Makes a checkout ready to run, doing only what is still needed. */
export async function bundleIfStale() {
  await installIfNeeded();
  const builtAt = modifiedAt(entry);
  if (sources().every((path) => modifiedAt(path) < builtAt)) return;
  await bundle();
  removeChunks((path) => modifiedAt(path) < builtAt - KEEP_MS);
}

/** Leaves nothing in dist/ but the new bundle, for packing. */
export async function bundleAfresh() {
  await installIfNeeded();
  const written = await bundle();
  removeChunks((path) => !written.includes(path));
}

async function bundle() {
  const { build } = await import("esbuild");
  // The files get this time, so that an edit made during the build counts as newer.
  const began = new Date();
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: { skerry: "packages/cli/src/main.ts" },
    outdir: dist,
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    banner: { js: BANNER },
    write: false,
  });

  const entryLast = outputFiles.toSorted((a, b) => Number(a.path === entry) - Number(b.path === entry));
  for (const { path, text } of entryLast) {
    const draft = `${path}.${process.pid}`;
    const isEntry = path === entry;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, isEntry && !text.startsWith("#!") ? `#!/usr/bin/env node\n${text}` : text, {
      mode: isEntry ? 0o755 : 0o644,
    });
    utimesSync(draft, began, began);
    renameSync(draft, path);
  }
  return outputFiles.map(({ path }) => path);
}

/** Folders are among them, because deleting a file changes only its folder's time. */
function sources() {
  const folders = ["packages", "services"]
    .flatMap((group) => readdirSync(join(root, group)).map((name) => join(root, group, name, "src")))
    .filter((folder) => modifiedAt(folder) > 0);
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((file) => join(folder, file)),
  );
  const settings = ["package.json", "package-lock.json", "scripts/bundle.mjs"].map((file) =>
    join(root, file),
  );
  return [...folders, ...files.filter((file) => !file.endsWith(".test.ts")), ...settings];
}

/** @param {(path: string) => boolean} isDue */
function removeChunks(isDue) {
  const paths = readdirSync(chunks).map((name) => join(chunks, name));
  for (const path of paths.filter((chunk) => chunk.endsWith(".js") && isDue(chunk)))
    rmSync(path, { force: true });
}

/** @param {string} path */
function modifiedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
