import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { messageOf, UserError } from "@skerry/kube";
import type { Layout } from "./layout.ts";

/** Makes the folder a lab's, unless that would close somebody's shared folder or overwrite their files. */
export function claimFolder(layout: Layout): void {
  let usable: boolean;
  try {
    mkdirSync(layout.dir, { recursive: true });
    usable = isFit(layout);
    if (usable) {
      mkdirSync(layout.locks, { recursive: true });
      chmodSync(layout.dir, 0o700);
    }
  } catch (error) {
    throw new UserError(
      `cannot use ${layout.dir}: ${messageOf(error)}`,
      "Name a folder of yours with --dir.",
    );
  }
  if (!usable) {
    throw new UserError(
      `${layout.dir} holds files that are not a lab's`,
      "Name a new or empty folder with --dir.",
    );
  }
}

function isFit({ dir, locks, ...layout }: Layout): boolean {
  const isPrivate = (statSync(dir).mode & 0o077) === 0;
  const ours = Object.values(layout).filter((path) => typeof path === "string");
  // In this order, because a rival `up` may be filling the folder, and it makes `locks` first.
  return readdirSync(dir).length === 0 || (isPrivate && !ours.some(existsSync)) || existsSync(locks);
}
