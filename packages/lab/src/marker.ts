/**
 * A file that exists from `up` until `down`. A command that is still starting or attending the lab watches
 * it, and so learns of a `down` without being sent a signal. Its id tells one `up` from the next.
 */
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { UserError } from "@skerry/kube";
import * as z from "zod";
import type { Layout } from "./layout.ts";
import { readJson, writeJson } from "./private-file.ts";

const CHECK_MS = 200;

export const markUp = (layout: Layout) => writeJson(layout.marker, { id: randomUUID() });

export const markDown = (layout: Layout) => rmSync(layout.marker, { force: true });

export const markerOf = (layout: Layout) => readJson(layout.marker, z.object({ id: z.string() }))?.id;

/** Runs the work with a signal that also aborts if the lab is taken down. */
export async function whileUp<T>(
  layout: Layout,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const marker = markerOf(layout);
  const gone = new UserError(`the lab in ${layout.dir} was taken down`, "Start it with `skerry up`.");
  if (marker === undefined) throw gone;

  const down = new AbortController();
  const timer = setInterval(() => markerOf(layout) === marker || down.abort(gone), CHECK_MS);
  try {
    return await work(AbortSignal.any([signal, down.signal]));
  } catch (error) {
    down.signal.throwIfAborted();
    throw error;
  } finally {
    clearInterval(timer);
  }
}
