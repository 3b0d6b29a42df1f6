import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { labProcesses, readLab } from "@skerry/lab";
import { expect, onTestFinished, test } from "vitest";
import { labFolder, launch, processesNaming, run, scratchFolder, SKERRY } from "./command.ts";

const SMALL = ["--clusters", "1", "--bare"];

function aLab() {
  const dir = labFolder();
  const argv = (args: readonly string[]) => [...SKERRY, ...args, "--dir", dir];
  return {
    dir,
    run: (...args: string[]) => run(argv(args)),
    launch: (...args: string[]) => launch(argv(args)),
    processes: () => processesNaming(dir),
    kubectl(context: string, ...args: string[]) {
      const { kubectl = "kubectl", kubeconfig } = readLab(dir);
      const cache = `--cache-dir=${join(dir, "kubectl-cache")}`;
      return run([kubectl, cache, "--kubeconfig", kubeconfig, "--context", context, ...args]);
    },
  };
}

async function occupy(url: string): Promise<void> {
  const server = createServer((socket) => socket.destroy()).listen(Number(new URL(url).port), "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
}

test.each([
  { moment: "while it starts", cue: "Started nats", status: 130 },
  { moment: "when it is up", cue: "The lab is up", status: 0 },
])("Ctrl-C $moment leaves nothing running", async ({ cue, status }) => {
  const lab = aLab();
  const up = lab.launch("up", ...SMALL);
  await up.prints(cue);

  up.child.kill("SIGINT");

  expect(await up.ended).toMatchObject({ status });
  expect(lab.processes()).toEqual([]);
});

test("down ends an up that is still starting", async () => {
  const lab = aLab();
  const up = lab.launch("up", ...SMALL);
  await up.prints("Started nats");

  await lab.run("down");

  expect(await up.ended).toMatchObject({ status: 1, output: expect.stringContaining("was taken down") });
  expect(lab.processes()).toEqual([]);
});

test("down clears up after an up that was killed", async () => {
  const lab = aLab();
  const up = lab.launch("up", ...SMALL);
  await up.prints("Started hub");
  up.child.kill("SIGKILL");
  await up.ended;
  expect(lab.processes()).not.toEqual([]);

  await lab.run("down");

  await expect.poll(lab.processes).toEqual([]);
});

test("deleting the folder under up ends the lab", async () => {
  const lab = aLab();
  const up = lab.launch("up", ...SMALL);
  await up.prints("The lab is up");

  rmSync(lab.dir, { recursive: true, maxRetries: 5 });

  await up.ended;
  expect(lab.processes()).toEqual([]);
});

test("a server that fails to start is quoted, and takes the others with it", async () => {
  const [dir, bin] = [labFolder(), scratchFolder()];
  const script = '#!/bin/sh\n[ "$1" = --version ] && echo v1.34.0 && exit\necho "out of luck"; exit 1\n';
  writeFileSync(join(bin, "kube-controller-manager"), script, { mode: 0o755 });

  const up = launch([...SKERRY, "up", ...SMALL, "--dir", dir], {
    env: { PATH: `${bin}:${process.env.PATH}` },
  });

  const output = expect.stringContaining("hub.controller-manager ended while starting: out of luck");
  expect(await up.ended).toEqual({ status: 1, output });
  expect(processesNaming(dir)).toEqual([]);
});

test("a restart keeps objects and ports, moves a port that was taken, and can add a member", async () => {
  const lab = aLab();
  await lab.run("up", "--detach", ...SMALL);
  await lab.kubectl("hub", "create", "configmap", "kept");
  const before = readLab(lab.dir);
  const memberUrl = () => lab.kubectl("member-1", "config", "view", "--minify", "-o=jsonpath={..server}");
  const taken = await memberUrl();

  await lab.run("lab", "stop", "member-1");
  await occupy(taken);
  expect((await lab.launch("lab", "start", "member-1").ended).output).toContain(
    "another program has taken port",
  );
  await lab.run("down");
  expect((await lab.launch("up", "--clusters", "0").ended).output).toContain("would strand");
  await lab.run("up", "--detach", "--bare", "--clusters", "2");

  expect(readLab(lab.dir)).toMatchObject({ eventsUrl: before.eventsUrl, healthUrls: before.healthUrls });
  expect(await memberUrl()).not.toBe(taken);
  expect(await lab.kubectl("hub", "get", "configmaps")).toContain("kept");
  await lab.kubectl(
    "hub",
    "wait",
    "--timeout=3m",
    "--for=condition=Ready",
    "cluster/member-1",
    "cluster/member-2",
  );
});

test("in a split lab, each part stops, starts and is wiped by itself", async () => {
  const lab = aLab();
  await lab.run("up", "--detach", "--split", "--clusters", "1");
  const others = () => labProcesses(lab.dir).filter(({ part }) => part !== "sync" && part !== "nats");
  const untouched = others();

  await lab.run("lab", "stop", "sync", "--kill");
  await lab.run("lab", "stop", "nats");
  expect(labProcesses(lab.dir)).toEqual(untouched);
  await lab.run("lab", "start", "nats", "--wipe");
  await lab.run("lab", "start", "sync");
  const readiness = async (query = "") =>
    (await fetch(`${readLab(lab.dir).healthUrls.sync}/readyz${query}`)).status;
  expect(await readiness("?exclude=hub")).toBe(200);
  // A busy hub may miss one check.
  await expect.poll(readiness).toBe(200);
  expect(others()).toEqual(untouched);

  await lab.kubectl("member-1", "create", "configmap", "lost");
  await lab.run("lab", "start", "member-1", "--wipe");
  expect(await lab.kubectl("member-1", "get", "configmaps")).not.toContain("lost");
  await lab.kubectl("member-1", "create", "deployment", "web", "--image=web:1");
  await lab.kubectl("member-1", "wait", "--timeout=3m", "--for=condition=Available", "deployment/web");

  await lab.run("lab", "start", "hub", "--wipe");
  expect(await lab.kubectl("hub", "get", "customresourcedefinitions", "-o=name")).toBe("");
});

test("a lab with a wiped member still comes up, so that the member can be joined afresh", async () => {
  const lab = aLab();
  await lab.run("up", "--detach", ...SMALL);
  await lab.run("lab", "start", "member-1", "--wipe");
  await lab.run("down");

  expect(await lab.run("up", "--detach", "--bare")).toMatch(/member-1 is not joined.*skerry unjoin member-1/);

  await run([...SKERRY, "unjoin", "member-1", "--kubeconfig", readLab(lab.dir).kubeconfig]);
  await lab.run("down");
  expect(await lab.run("up", "--detach", "--bare")).toContain("Joined member-1");

  await lab.run("lab", "start", "hub", "--wipe");
  await lab.run("down");
  expect(await lab.run("up", "--detach", "--bare")).toMatch(/member-1 is not joined.*belongs to another hub/);
});

test("two labs start side by side, one with nobody reading, and one's down leaves the other alone", async () => {
  const [first, second] = [aLab(), aLab()];
  const unread = second.launch("up", "--detach", ...SMALL);
  for (const stream of [unread.child.stdout, unread.child.stderr]) stream.destroy();
  await first.run("up", "--detach", ...SMALL);
  expect(await unread.ended).toMatchObject({ status: 0 });
  const survivors = labProcesses(second.dir);

  await first.run("down");

  expect(first.processes()).toEqual([]);
  expect(labProcesses(second.dir)).toEqual(survivors);
  await second.kubectl("hub", "wait", "--timeout=3m", "--for=condition=Ready", "cluster/member-1");
});
