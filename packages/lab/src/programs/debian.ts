import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../processes/run.ts";
import { catalog, type ProgramName } from "./catalog.ts";
import { onPath } from "./search-path.ts";
import type { Source } from "./source.ts";

// The machine's hooks tidy and index its own folders, which is none of the lab's business.
const NO_HOOKS = ["Pre-Invoke", "Post-Invoke", "Post-Invoke-Success"]
  .map((hook) => `#clear APT::Update::${hook};\n`)
  .join("");

/** Keeps package lists of its own: the machine's may be absent or stale, and only root can renew them. */
export function fromDebian(name: ProgramName, env: NodeJS.ProcessEnv): Source | undefined {
  const { debian } = catalog[name];
  const [aptGet] = onPath("apt-get", env);
  const [dpkg] = onPath("dpkg", env);
  if (!debian || !aptGet || !dpkg) return undefined;

  return {
    title: "Debian's packages",
    async fetch(scratch, signal) {
      const lists = join(scratch, "lists");
      const config = join(scratch, "apt.conf");
      await mkdir(join(lists, "partial"), { recursive: true });
      await writeFile(config, NO_HOOKS);
      const settings = [`Dir::State::Lists=${lists}`, `Dir::Cache=${scratch}`, "Acquire::Languages=none"];
      const apt = [aptGet, "-qq", "-c", config, ...settings.flatMap((setting) => ["-o", setting])];
      const options = { env, cwd: scratch };

      // One broken third-party source fails the update, though the package may well be listed.
      const updateFailure = await run([...apt, "update"], options, signal).then(
        () => undefined,
        (error: unknown) => error,
      );
      await run([...apt, "download", debian.package], options, signal).catch((error: unknown) => {
        throw updateFailure ?? error;
      });
      const archives = (await readdir(scratch)).filter((file) => file.endsWith(".deb"));
      await run([dpkg, "-x", ...archives, "root"], options, signal);
      return new Map([[name, join(scratch, "root", debian.file)]]);
    },
  };
}
