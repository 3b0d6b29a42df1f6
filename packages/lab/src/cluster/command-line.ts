import { writePrivate } from "../private-file.ts";
import type { Cluster } from "./cluster.ts";

export type Flags = Readonly<Record<string, string | number | boolean>>;

export function commandLine(program: string, flags: Flags): string[] {
  return [program, ...Object.entries(flags).map(([name, value]) => `--${name}=${value}`)];
}

/** Writes a file that a flag will name, and returns its path. */
export function configFile({ layout, name }: Cluster, file: string, content: string): string {
  const path = layout.config(name, file);
  writePrivate(path, content);
  return path;
}
