import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, realpath, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, UserError } from "@skerry/kube";
import { withLock } from "../processes/lock.ts";
import { catalog, type ProgramName } from "./catalog.ts";
import { fromConda } from "./conda.ts";
import { fromDebian } from "./debian.ts";
import { fromRelease } from "./release.ts";
import { onPath } from "./search-path.ts";
import type { Source } from "./source.ts";
import { objectionTo } from "./version.ts";

export interface FindOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly report?: (progress: string) => void;
  readonly signal?: AbortSignal;
}

type Search = Required<FindOptions> & { readonly name: ProgramName; readonly cache: string };

/** The path of a usable copy of the program: from PATH or the cache, or else newly installed in the cache. */
export async function findProgram(name: ProgramName, options: FindOptions = {}): Promise<string> {
  const { env = process.env, report = () => {}, signal = new AbortController().signal } = options;
  const search = { name, env, report, signal, cache: cacheFolder(env) };

  const passedOver: string[] = [];
  for (const path of onPath(name, env)) {
    const objection = await objectionTo(name, path, env, signal);
    if (!objection) return path;
    passedOver.push(`Passing over ${path}: ${objection}`);
  }

  const cached = join(search.cache, "bin", name);
  const isCached = async () => existsSync(cached) && !(await objectionTo(name, cached, env, signal));
  if (await isCached()) return cached;

  for (const notice of passedOver) report(notice);
  await mkdir(join(search.cache, "bin"), { recursive: true }).catch((error: unknown) => {
    throw new UserError(
      `cannot make the cache: ${messageOf(error)}`,
      "Set SKERRY_CACHE to a folder of yours.",
    );
  });
  await withLock(join(search.cache, "lock"), signal, async () => {
    if (!(await isCached())) await install(search);
  });
  return cached;
}

function cacheFolder(env: NodeJS.ProcessEnv): string {
  return resolve(env.SKERRY_CACHE || join(env.XDG_CACHE_HOME || join(homedir(), ".cache"), "skerry"));
}

async function install(search: Search): Promise<void> {
  const { name, env, report, signal } = search;
  const sources = [fromConda(name, env), fromDebian(name, env), fromRelease(name, env)];
  const failures: string[] = [];

  for (const source of sources.filter((offered) => offered !== undefined)) {
    report(`Installing ${name} from ${source.title}`);
    try {
      return await installFrom(source, search);
    } catch (error) {
      signal.throwIfAborted();
      failures.push(`from ${source.title}: ${messageOf(error)}`);
    }
  }
  throw new UserError(
    `cannot install ${name} ${failures.join("; nor ")}`,
    `Put ${name} ${catalog[name].oldest.join(".")} or later on PATH, or set SKERRY_MIRROR to a mirror of its releases.`,
  );
}

/** A program enters the cache by a rename, after it has run, so nobody ever finds half of one there. */
async function installFrom(source: Source, { name, env, cache, signal }: Search): Promise<void> {
  const scratch = await mkdtemp(join(cache, "scratch-"));
  try {
    for (const [fetched, link] of await source.fetch(scratch, signal)) {
      const target = join(cache, "bin", fetched);
      if (fetched !== name && existsSync(target)) continue;
      const path = await realpath(link);
      await chmod(path, 0o755);
      const objection = await objectionTo(fetched, path, env, signal);
      if (objection) throw new Error(objection);
      await rename(path, target);
    }
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
