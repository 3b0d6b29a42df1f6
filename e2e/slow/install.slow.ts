/** These take the last commit, as a user would get it, and not the working tree. */
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { CHECKOUT, labFolder, launch, processesNaming, run, scratchFolder } from "./command.ts";

async function freshClone(): Promise<string> {
  const clone = scratchFolder();
  await run(["git", "clone", "--quiet", CHECKOUT, clone]);
  return clone;
}

async function installAndStart(source: string, surroundings: NodeJS.ProcessEnv = {}): Promise<string> {
  const [project, dir] = [scratchFolder(), labFolder()];
  writeFileSync(join(project, "package.json"), "{}");
  await run(["npm", "install", "--no-audit", "--no-fund", source], { cwd: project });

  const skerry = join(project, "node_modules/.bin/skerry");
  const output = await run([skerry, "up", "--detach", "--clusters", "1", "--dir", dir], {
    env: surroundings,
  });
  await run([skerry, "down", "--dir", dir]);
  expect(processesNaming(dir)).toEqual([]);
  return output;
}

test("`npm start -- --once` alone runs the example in a fresh clone, and leaves nothing", async () => {
  const [clone, temporary] = [await freshClone(), scratchFolder()];

  const output = await run(["npm", "start", "--", "--once"], { cwd: clone, env: { TMPDIR: temporary } });

  expect(output).toContain("The example runs as its policy asks");
  expect(processesNaming(temporary)).toEqual([]);
  expect(readdirSync(temporary).filter((name) => name.startsWith("skerry"))).toEqual([]);
  expect(await run(["git", "status", "--porcelain"], { cwd: clone })).toBe("");
});

test("`npm start` says how to reach the lab, and stays until it is interrupted", async () => {
  const dir = labFolder();
  const start = launch(["npm", "start", "--", "--dir", dir], { cwd: CHECKOUT });
  await start.prints(`export KUBECONFIG=${join(dir, "kubeconfig")}`);
  expect(start.child.exitCode).toBeNull();

  start.child.kill("SIGINT");

  await start.ended;
  expect(processesNaming(dir)).toEqual([]);
});

test("`npm run skerry` works in a fresh clone, twice at once, and from the caller's folder", async () => {
  const [clone, cwd] = [await freshClone(), scratchFolder()];
  const argv = ["npm", "--prefix", clone, "run", "-s", "skerry", "--", "down", "--dir", "here"];

  const outputs = await Promise.all([run(argv, { cwd }), run(argv, { cwd })]);

  for (const output of outputs) expect(output).toContain(`No lab is running in ${join(cwd, "here")}`);
  expect(existsSync(join(clone, "dist/skerry.js"))).toBe(true);
});

test("`npm test` alone installs and runs in a fresh clone", async () => {
  const output = await run(["npm", "test", "--", "--filter=@skerry/bus"], {
    cwd: await freshClone(),
    env: { NO_COLOR: "1" },
  });
  expect(output).toMatch(/Tests +\d+ passed/);
});

test("the tarball installs elsewhere, and its lab fetches its own servers", async () => {
  const [clone, packed] = [await freshClone(), scratchFolder()];
  await run(["npm", "pack", "--pack-destination", packed], { cwd: clone });
  const [tarball = ""] = readdirSync(packed);

  const output = await installAndStart(join(packed, tarball), { SKERRY_CACHE: scratchFolder() });

  expect(output).toContain("The lab is up");
  const folders = (process.env.PATH ?? "").split(delimiter);
  for (const server of ["etcd", "nats-server"]) {
    const isOnPath = folders.some((folder) => existsSync(join(folder, server)));
    expect(output.includes(`Installing ${server} from`), server).toBe(!isOnPath);
  }
});

test("a git URL installs elsewhere, and its lab starts", async () => {
  const url = pathToFileURL(await freshClone()).href;

  expect(await installAndStart(`git+${url}`)).toContain("The lab is up");
});
