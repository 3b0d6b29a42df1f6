import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { backupMarkOf, GROUP, recordedRestore } from "@skerry/api";
import { countOf, describe, type KubeconfigChoice, messageOf, refOf, UserError } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import { composeBackup } from "../backup/compose.ts";
import { errorFor, isEssential, readStore } from "../backup/read-store.ts";
import { needsPlainApply, textOf } from "../backup/text.ts";
import { withHub } from "../hub.ts";
import { type Format, warn } from "../output.ts";

export interface BackupOptions extends KubeconfigChoice {
  readonly output: Format;
  readonly skipGroups?: readonly string[];
}

/** Prints nothing until it has read everything, so that a failure leaves no part that looks like a whole. */
export function backup(options: BackupOptions, signal: AbortSignal): Promise<void> {
  const { output, skipGroups = [] } = options;
  return withHub(options, async (hub) => {
    if (skipGroups.some(isEssential)) {
      throw new UserError(`a backup needs the core kinds and those of ${GROUP}`, "Skip only other groups.");
    }
    const identity = await readHub(hub, signal);
    const store = await readStore(hub, skipGroups, signal);
    if (store.failures[0]) throw errorFor(store.failures[0]);
    if (recordedRestore(identity) || store.objects.some(backupMarkOf)) {
      throw new UserError(
        "the hub is being restored, and may hold only a part of its objects",
        "Finish the restore and run `skerry approve` first.",
      );
    }

    const { manifests, stranded } = composeBackup(store, identity.spec);
    await pipeline(Readable.from(textOf(manifests, output)), process.stdout, { signal }).catch(
      (cause: unknown) => {
        throw new UserError(
          `the backup could not be written: ${messageOf(cause)}`,
          "Discard it, and try again.",
          { cause },
        );
      },
    );
    for (const resource of stranded) {
      warn(
        `${describe(resource)} is being deleted, or its namespace is, and is left out: after a restore its copies would run on, unmanaged`,
      );
    }
    for (const manifest of manifests.filter(needsPlainApply)) {
      warn(
        `${describe(refOf(manifest))} holds a character that \`kubectl apply --server-side\` refuses or changes: restore it without that flag`,
      );
    }
    warn(
      `this backup of ${countOf(manifests.length, "object")} holds every Secret, and an administrator's credential for each member. Encrypt it.`,
    );
  });
}
