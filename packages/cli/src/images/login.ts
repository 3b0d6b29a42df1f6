import { execFile } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { UserError } from "@skerry/kube";
import * as z from "zod";

const Config = z.object({
  auths: z.record(z.string(), z.object({ auth: z.string().optional() })).default({}),
  credHelpers: z.record(z.string(), z.string()).default({}),
  credsStore: z.string().optional(),
});
const Helped = z.object({ Username: z.string(), Secret: z.string() });

/** The Authorization header for a registry, from where `docker login` or `podman login` has left it. */
export async function loginFor(registry: string): Promise<string | undefined> {
  const { REGISTRY_AUTH_FILE, DOCKER_CONFIG = join(homedir(), ".docker") } = process.env;
  const file = REGISTRY_AUTH_FILE ?? join(DOCKER_CONFIG, "config.json");
  if (!existsSync(file)) return undefined;
  const { auths, credHelpers, credsStore } = configIn(file);

  const hostOf = (key: string) => key.replace(/^https?:\/\/(index\.(?=docker\.io))?/, "").split("/")[0];
  const key = Object.keys(auths).find((name) => hostOf(name) === registry) ?? registry;
  const helper = credHelpers[registry] ?? credsStore;
  const auth = auths[key]?.auth ?? (helper && (await askHelper(helper, key)));
  return auth ? `Basic ${auth}` : undefined;
}

function configIn(file: string) {
  try {
    return Config.parse(JSON.parse(readFileSync(file, "utf8")));
  } catch {
    // The cause would quote the file.
    throw new UserError(
      `${file} is no file of registry logins`,
      "Mend it, or name another with REGISTRY_AUTH_FILE.",
    );
  }
}

/** A helper fails also when it only has no login. */
async function askHelper(helper: string, key: string): Promise<string | undefined> {
  try {
    const asking = promisify(execFile)(`docker-credential-${helper}`, ["get"], { timeout: 60_000 });
    asking.child.stdin?.on("error", () => undefined).end(key);
    const { Username, Secret } = Helped.parse(JSON.parse((await asking).stdout));
    return Buffer.from(`${Username}:${Secret}`).toString("base64");
  } catch {
    return undefined;
  }
}
