import { rm } from "node:fs/promises";
import { join } from "node:path";
import { UserError } from "@skerry/kube";
import { Lab, type SkerryCommand } from "./lab.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { markerOf, whileUp } from "./marker.ts";
import { isFree } from "./ports.ts";
import { writePrivate } from "./private-file.ts";
import { withLock } from "./processes/lock.ts";
import { ProcessTable } from "./processes/table.ts";
import { ALL_SERVICES, HUB, membersOf, partsOf, readState, type State } from "./state.ts";

export interface StopOptions {
  readonly dir: string;
  readonly kill?: boolean;
}

export interface StartOptions {
  readonly dir: string;
  readonly skerry: SkerryCommand;
  readonly wipe?: boolean;
}

/** Returns when the part's processes are gone. Stopping a stopped part does nothing. */
export async function stopPart(
  part: string,
  { dir, kill = false }: StopOptions,
  signal: AbortSignal,
): Promise<void> {
  const layout = layoutOf(dir);
  stateWith(part, layout);
  await withLock(join(layout.partLocks, part), signal, () => new ProcessTable(layout).stop(part, { kill }));
}

/** Returns when the part is ready. If it had to start from nothing and fails, it is stopped again. */
export async function startPart(part: string, options: StartOptions, signal: AbortSignal): Promise<void> {
  const layout = layoutOf(options.dir);
  const lab = new Lab(layout, stateWith(part, layout), options.skerry);

  const start = async (starting: AbortSignal) => {
    if (options.wipe) await lab.table.stop(part, { kill: true });
    const wasStopped = lab.table.running(part).length === 0;
    if (wasStopped) await assertPortsFree(part, lab.state);
    if (options.wipe) await wipe(part, lab);
    try {
      await lab.start(part, starting);
    } catch (error) {
      if (wasStopped) await lab.table.stop(part);
      throw error;
    }
  };
  await withLock(join(layout.partLocks, part), signal, () => whileUp(layout, signal, start));
}

async function wipe(part: string, { layout, state }: Lab): Promise<void> {
  if (part === HUB || membersOf(state).includes(part)) writePrivate(layout.wiped, "");
  await rm(layout.data(part), { recursive: true, force: true });
}

function stateWith(part: string, layout: Layout): State {
  const state = readState(layout);
  if (!state || markerOf(layout) === undefined) {
    throw new UserError(`no lab is running in ${layout.dir}`, "Start one with `skerry up`, or check --dir.");
  }
  const parts = partsOf(state);
  if (parts.includes(part)) return state;

  const hint = parts.includes(ALL_SERVICES)
    ? " For a process for each service, start the lab with --split."
    : "";
  throw new UserError(`the lab has no part named "${part}"`, `Name one of: ${parts.join(", ")}.${hint}`);
}

/** The rest of the lab and its users know these ports, so they cannot move while it runs. */
async function assertPortsFree(part: string, { ports }: State): Promise<void> {
  for (const [name, port] of Object.entries(ports)) {
    if (name.split(".")[0] !== part || (await isFree(port))) continue;
    throw new UserError(
      `another program has taken port ${port}, which ${part} needs`,
      "End that program, or run `skerry down` and `skerry up`, which picks another port.",
    );
  }
}
