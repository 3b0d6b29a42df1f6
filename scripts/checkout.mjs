import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";

export const root = dirname(import.meta.dirname);

/** Installs the dependencies, unless they are there in the versions that the lock file names. */
export async function installIfNeeded() {
  if (isInstalled()) return;
  await exclusively("install", () => {
    if (isInstalled()) return;
    // `npm ci` begins by deleting node_modules, which something may be running from.
    const verb = existsSync(join(root, "node_modules")) ? ["install", "--no-save"] : ["ci"];
    // Under `npm install --global git+…`, npm's settings arrive here in the environment.
    const here = [
      "--global=false",
      "--location=project",
      "--prefix=.",
      "--dry-run=false",
      "--install-links=false",
    ];
    const flags = ["--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];

    console.error("Installing the dependencies");
    const { status } = spawnSync("npm", [...verb, ...here, ...flags], { cwd: root, stdio: ["ignore", 2, 2] });
    if (status !== 0)
      throw new Error(`\`npm ${verb[0]}\` failed in ${root}. Mend what it reports, then try again.`);
  });
}

function isInstalled() {
  const installed = packagesIn("node_modules/.package-lock.json");
  return Object.entries(packagesIn("package-lock.json")).every(
    ([path, { version, optional }]) =>
      !path.includes("node_modules/") ||
      optional ||
      (path in installed && installed[path]?.version === version),
  );
}

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
function packagesIn(lockFile) {
  const path = join(root, lockFile);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
}

/**
 * The lock is a symbolic link to its holder's pid, since making one is atomic and carries content.
 * @param {string} name
 * @param {() => unknown} work
 */
export async function exclusively(name, work) {
  const lock = join(root, "dist", `.${name}-lock`);
  mkdirSync(dirname(lock), { recursive: true });
  while (codeOf(() => symlinkSync(String(process.pid), lock)) === "EEXIST") {
    if (codeOf(() => process.kill(Number(readlinkSync(lock)), 0)) === "ESRCH") rmSync(lock, { force: true });
    await setTimeout(200);
  }
  try {
    await work();
  } finally {
    rmSync(lock, { force: true });
  }
}

/** @param {() => unknown} attempt */
function codeOf(attempt) {
  try {
    attempt();
    return undefined;
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code;
  }
}
