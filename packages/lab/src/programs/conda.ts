import { existsSync } from "node:fs";
import { join } from "node:path";
import { run } from "../processes/run.ts";
import { catalog, PROGRAM_NAMES, type ProgramName } from "./catalog.ts";
import { onPath } from "./search-path.ts";
import type { Source } from "./source.ts";

export function fromConda(name: ProgramName, env: NodeJS.ProcessEnv): Source | undefined {
  const spec = catalog[name].conda;
  const [micromamba] = onPath("micromamba", env);
  if (!spec || !micromamba) return undefined;

  return {
    title: "conda-forge",
    async fetch(scratch, signal) {
      const prefix = join(scratch, "env");
      const channel = ["--override-channels", "--channel", "conda-forge"];
      // These are self-contained Go programs, so they need no dependencies and can leave the environment.
      const argv = [
        micromamba,
        "create",
        "--yes",
        "--quiet",
        "--no-deps",
        "--prefix",
        prefix,
        ...channel,
        spec,
      ];
      await run(argv, { env: { ...env, CONDA_PKGS_DIRS: join(scratch, "pkgs") } }, signal);

      const pathOf = (program: ProgramName) => join(prefix, "bin", program);
      const cameAlong = PROGRAM_NAMES.filter(
        (other) => catalog[other].conda === spec && existsSync(pathOf(other)),
      );
      return new Map([name, ...cameAlong].map((program) => [program, pathOf(program)]));
    },
  };
}
