import { join } from "node:path";
import { findProgram } from "@skerry/lab";
import { ROOT } from "./entry.ts";
import { ok, run } from "./run.ts";
import { signal } from "./site.ts";

/** docker-compose.yml, as Compose has checked and resolved it. */
export async function composeConfig(variables: Readonly<Record<string, string>> = {}): Promise<unknown> {
  const compose = [
    await findProgram("docker-compose", { signal }),
    "--file",
    join(ROOT, "docker-compose.yml"),
  ];
  const settings = Object.entries(variables).map((pair) => pair.join("="));
  return JSON.parse(await ok(run("env", [...settings, ...compose, "config", "--format=json"])));
}
