import type { ProgramName } from "./catalog.ts";

/** Somewhere that a program can be had from. */
export interface Source {
  readonly title: string;
  /** Unpacks the program under the empty folder `scratch`. Returns its path, and those of any that came with it. */
  fetch(scratch: string, signal: AbortSignal): Promise<ReadonlyMap<ProgramName, string>>;
}
