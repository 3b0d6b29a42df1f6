/**
 * Writes a part of dist/, while other processes may be running from it, serving it or writing it too.
 *
 * Chunks are named by their content and the entry is replaced last, by a rename, so whoever loads an entry
 * finds all of its chunks. Old chunks stay for a while, for those who have yet to load them.
 */
import { mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const KEEP_MS = 10 * 60_000;

/**
 * @typedef {object} Output
 * @property {string} entry
 * @property {string} chunks The folder of the files that the entry loads.
 * @property {() => string[]} sources
 * @property {() => Promise<{ path: string, content: string | Uint8Array, mode?: number }[]>} build
 */

/** @param {Output} output */
export async function writeIfStale(output) {
  const builtAt = modifiedAt(output.entry);
  if (output.sources().every((path) => modifiedAt(path) < builtAt)) return;
  await write(output);
  removeChunks(output, (path) => modifiedAt(path) < builtAt - KEEP_MS);
}

/** @param {Output} output */
export async function writeAfresh(output) {
  const written = await write(output);
  removeChunks(output, (path) => !written.includes(path));
}

/**
 * All that is in a folder, but for tests. Folders count, because deleting a file changes only its folder's time.
 * @param {string} folder
 */
export function sourcesIn(folder) {
  if (modifiedAt(folder) === 0) return [];
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return [folder, ...names.filter((name) => !name.endsWith(".test.ts")).map((name) => join(folder, name))];
}

/** @param {Output} output */
async function write({ entry, build }) {
  // The files get this time, so that an edit made during the build counts as newer.
  const began = new Date();
  const files = await build();
  const entryLast = files.toSorted((a, b) => Number(a.path === entry) - Number(b.path === entry));
  for (const { path, content, mode = 0o644 } of entryLast) {
    const draft = `${path}.${process.pid}`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, content, { mode });
    utimesSync(draft, began, began);
    renameSync(draft, path);
  }
  return files.map(({ path }) => path);
}

/**
 * @param {Output} output
 * @param {(path: string) => boolean} isDue
 */
function removeChunks({ chunks }, isDue) {
  const finished = readdirSync(chunks).filter((name) => !/\.\d+$/.test(name));
  for (const path of finished.map((name) => join(chunks, name)).filter(isDue)) rmSync(path, { force: true });
}

/** @param {string} path */
function modifiedAt(path) {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}
