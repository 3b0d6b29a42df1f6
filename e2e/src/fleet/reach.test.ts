import { once } from "node:events";
import { createServer, get, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { CONSOLE_ADDRESS } from "@skerry/api";
import { type Manifest, valueAt } from "@skerry/kube";
import { describe, expect, onTestFinished, test } from "vitest";
import { consoleAs, tokenOf, viewing } from "../support/console.ts";
import { ENTRY } from "../support/entry.ts";
import { useFleet } from "../support/fleet.ts";
import { varyKubeconfig } from "../support/kubeconfigs.ts";
import {
  configMap,
  customKind,
  deployment,
  namespace,
  objectIn,
  policy,
  secret,
  weighted,
} from "../support/manifests.ts";
import { startNode } from "../support/process.ts";
import { ok, refused, run } from "../support/run.ts";

const fleet = await useFleet();
const { hub, lab } = fleet;
const [one, two] = fleet.members;

const NS = "reach";
const RBAC = "rbac.authorization.k8s.io";
const HOSTILE = "\u001b]0;title\u0007\u001b[31mred\u001b[0m é";
const inNamespace = objectIn(NS);
const web = deployment(NS, "web", 3);

/** It is in two members, under one name. */
function twin(): Manifest {
  const containers = ["proxy", "main"].map((name) => ({ name, image: "app:1" }));
  const pod = inNamespace("v1", "Pod", "twin", { spec: { containers } });
  const annotations = {
    "kubectl.kubernetes.io/default-container": "main",
    "simulation.skerry.dev/log": HOSTILE,
  };
  return { ...pod, metadata: { ...pod.metadata, annotations } };
}

/** The words of a command are split at their spaces. */
function as(flags: readonly string[]) {
  const argv = (words: string) => {
    const [command = "", ...rest] = words.split(" ");
    return [command, ...flags, "-n", NS, ...rest];
  };
  return Object.assign(
    (words: string, input?: string) => run(process.execPath, [ENTRY, ...argv(words)], input),
    {
      start: (words: string) => startNode(ENTRY, ...argv(words)),
      shell: (words: string) =>
        [process.execPath, ENTRY, ...argv(words)].map((word) => `'${word}'`).join(" "),
    },
  );
}

async function userWith(role: string) {
  const account = inNamespace("v1", "ServiceAccount", role);
  const token = await tokenOf(hub, account);
  await hub.put({ ...viewing(account, NS), roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role } });
  const { kubeconfig } = varyKubeconfig(hub, { user: { token } });
  return { account, run: as(["--kubeconfig", kubeconfig]), api: consoleAs(lab.consoleUrl, token) };
}

async function inPlaceOfConsole(answer: RequestListener) {
  const server = createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = valueAt(await hub.get(CONSOLE_ADDRESS), "data", "url");
  onTestFinished(async () => {
    await hub.patch(CONSOLE_ADDRESS, { data: { url } });
    server.close();
  });
  await hub.patch(CONSOLE_ADDRESS, {
    data: { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` },
  });
}

const admin = as(hub.flags);
const linesOf = (text: string) => text.trimEnd().split("\n");
const columnOf = (table: string, index: number) => linesOf(table).map((line) => line.split(/ +/)[index]);
let viewer;
let editor;

test("a workload and a pod of one name run in two members", async () => {
  const spec = {
    ...weighted({ "member-1": 2, "member-2": 1 }),
    resourceSelectors: [{ kind: "Deployment" }, { kind: "Secret" }],
  };
  await hub.put(namespace(NS), policy(NS, spec), web, secret(NS, "db", "hunter2"));
  [viewer, editor] = await Promise.all([userWith("view"), userWith("edit")]);
  await fleet.until(web, "member-1=2:Ready member-2=1:Ready");
  for (const member of [one, two]) await member.put(twin());
  await expect
    .poll(() => fleet.inMembers(twin(), "status", "phase"))
    .toEqual(["Running", "Running", undefined]);
});

describe("get", () => {
  test("a user of one namespace sees its objects in every member, and no other's", async () => {
    const [table, json, names, onHub, elsewhere, stranger] = await Promise.all([
      ok(viewer.run("get pods -l app=web -o wide")),
      ok(viewer.run("get deploy/web -o json")),
      ok(viewer.run("get deployments -o name")),
      ok(viewer.run("get deployments --hub")),
      refused(viewer.run("get pods -A")),
      refused(viewer.run("get pods --member member-1,member-9")),
    ]);
    expect(columnOf(table, 0)).toEqual(["CLUSTER", "member-1", "member-1", "member-2"]);
    expect(table).toMatch(/^CLUSTER +NAME +READY .* NODE[^]*member-2-node-\d/);
    expect(JSON.parse(json).items).toMatchObject([
      {
        kind: "Deployment",
        metadata: { annotations: { "skerry.dev/member": "member-1" } },
        spec: { replicas: 2 },
      },
      {
        kind: "Deployment",
        metadata: { annotations: { "skerry.dev/member": "member-2" } },
        spec: { replicas: 1 },
      },
    ]);
    expect(names).toBe("deployment.apps/web\n");
    expect(columnOf(onHub, 0)).toEqual(["NAME", "web"]);
    expect(elsewhere).toContain("may not list pods on the hub");
    expect(stranger).toContain("no member named member-9\nThe members are: member-1, member-2, member-3.");
  });

  test("a kind that only members serve is shown, with each one's columns, and its text stays text", async () => {
    const definition = customKind("reach.example.test", "Gadget");
    const withColumns = (...names: string[]) => {
      const copy = structuredClone(definition);
      copy.spec.versions[0].additionalPrinterColumns = names.map((name) => ({
        name,
        type: "string",
        jsonPath: `.${name}`,
      }));
      return copy;
    };
    const gadget = inNamespace("reach.example.test/v1", "Gadget", "g", { colour: HOSTILE, size: "big" });
    for (const [member, columns] of [
      [one, ["size"]],
      [two, ["colour", "size"]],
    ]) {
      onTestFinished(() => member.delete(definition));
      await member.put(withColumns(...columns));
      await expect.poll(() => member.put(gadget)).toBeUndefined();
    }
    const [table, metrics] = await Promise.all([ok(admin("get gadgets")), ok(admin("get podmetrics twin"))]);
    expect(table).toMatch(
      /^CLUSTER +NAME +SIZE +COLOUR\nmember-1 +g +big +<none>\nmember-2 +g +big .*red.*\n$/,
    );
    expect(table.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
    expect(columnOf(metrics, 1)).toEqual(["NAME", "twin", "twin"]);
  });

  test("a user who has no other way waits for a console that is slow", async () => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await inPlaceOfConsole(({ url, headers }, response) => {
      void released.then(() =>
        get(`${lab.consoleUrl}${url}`, { headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    });

    const getting = viewer.run.start("get pod twin");
    await expect.poll(getting.log).toContain("is slow; waiting for it");
    release();
    await expect.poll(getting.log).toMatch(/member-1 +twin[^]*member-2 +twin/);
  });

  test("a watch shows what is added, changed and deleted, and ends quietly at Ctrl-C", async () => {
    const watching = viewer.run.start("get configmaps --watch");
    const onHub = viewer.run.start("get placements -w -o json");
    await expect.poll(watching.log).toMatch(/ADDED +member-2 +kube-root-ca.crt/);
    await two.put(configMap(NS, "note"));
    await two.put(configMap(NS, "note", { a: "1" }));
    await two.delete(configMap(NS, "note"));
    await expect
      .poll(watching.log)
      .toMatch(/ADDED +member-2 +note +0 .*\nMODIFIED +member-2 +note +1 .*\nDELETED +member-2 +note/);
    await expect.poll(onHub.log).toMatch(/^{"type":"ADDED","object":.*"web-deployment"/m);
    expect(await Promise.all([watching.stop("SIGINT"), onHub.stop("SIGINT")])).toEqual([0, 0]);
    expect(watching.log()).not.toMatch(/error|warning/);
  });
});

describe("logs", () => {
  test("a workload's are merged, and one pod's come byte for byte", async () => {
    const [merged, single, all, ambiguous, previous] = await Promise.all([
      ok(viewer.run("logs deployment/web --tail 1 --timestamps")),
      ok(viewer.run("logs twin --member member-2")),
      ok(viewer.run("logs twin --member member-1 --all-containers --since 1h")),
      refused(viewer.run("logs twin")),
      refused(viewer.run("logs twin --member member-1 --previous")),
    ]);
    const prefixes = linesOf(merged).map(
      (line) => /^\[(member-\d)\/web-\S+\] \d{4}-\S+Z simulated/.exec(line)?.[1],
    );
    expect(prefixes.sort((a, b) => a.localeCompare(b))).toEqual(["member-1", "member-1", "member-2"]);
    expect(linesOf(single).slice(0, 2)).toEqual([
      "simulated log of main in twin: no container runs",
      HOSTILE,
    ]);
    expect(new Set(columnOf(all, 0))).toEqual(new Set(["[member-1/twin/proxy]", "[member-1/twin/main]"]));
    expect(ambiguous).toContain("in each of member-1, member-2\nChoose one, as with --member member-1.");
    expect(previous).toContain('previous terminated container "main"');
  });

  test("a followed one ends quietly when its reader has had enough", async () => {
    const pipeline = `set -o pipefail; ${viewer.run.shell("logs -l app=web -f --tail 0")} | head -n 1`;
    const { status, output } = await run("bash", ["-c", pipeline]);
    expect([status, output]).toEqual([
      0,
      expect.stringMatching(/^\[member-\d\/web-\S+\] simulated line \d+\n$/),
    ]);
  });
});

describe("exec", () => {
  test("it passes on arguments, input and the exit code, and an event says who entered", async () => {
    const input = "0123456789é\n".repeat(200_000);
    const [echo, cat, failing, wrong] = await Promise.all([
      ok(editor.run("exec deployment/web -- echo --context private-word -n --help")),
      ok(editor.run("exec -i twin --member member-2 -- cat", input)),
      editor.run("exec twin --member member-1 -- exit 42"),
      refused(editor.run("exec twin --member member-1 -c typo -- true")),
    ]);
    expect(echo).toBe("--context private-word -n --help\n");
    expect(cat === input).toBe(true);
    expect(failing).toMatchObject({ status: 42, output: "" });
    expect(wrong).toContain("container typo is not valid for pod twin");
    expect(await fleet.eventsAbout(twin(), "pod.entered")).toContainEqual({
      resource: { apiVersion: "v1", kind: "Pod", namespace: NS, name: "twin" },
      cluster: "member-2",
      user: `system:serviceaccount:${NS}:edit`,
      container: "main",
    });
    expect(await ok(fleet.skerry("events", "--no-follow", "--type", "pod"))).not.toContain("private-word");
  });

  test("in a terminal the command gets its size, the terminal is restored, and a log cannot control it", async () => {
    const commands = [
      "stty rows 31 cols 97",
      editor.run.shell("exec -it twin --member member-1 -- stty size"),
      "stty -a",
      viewer.run.shell("logs twin --member member-1"),
    ];
    const screen = await ok(run("script", ["-qec", commands.join(" && "), "/dev/null"]));
    expect(screen).toMatch(/31 97[^]* icanon [^]* \]0;title red é/);
    expect(screen).not.toContain("\u001b");
  });
});

describe("safety rule 10", () => {
  test("a pod is reached only with the hub's leave, and a member's Secret never", async () => {
    const proxy = "/members/member-1/proxy/api/v1";
    const statusOf = async (path: string, headers = {}) =>
      (await editor.api.ask(proxy + path, headers)).status;
    expect(await refused(viewer.run("exec twin --member member-1 -- true"))).toContain(
      "may not create pods/exec twin",
    );
    expect(await statusOf(`/namespaces/${NS}/pods/twin/log?container=main`)).toBe(200);
    expect(await statusOf("/namespaces/default/pods/twin/log")).toBe(403);
    expect(await statusOf(`/namespaces/${NS}/pods/twin/exec?command=true`)).toBe(400);
    expect(await statusOf(`/namespaces/${NS}/pods/twin/proxy`)).toBe(404);
    expect(await statusOf(`/namespaces/${NS}/pods`, { "impersonate-user": "nobody" })).toBe(400);
    expect(await editor.api.get(`${proxy}/namespaces/${NS}/secrets/db`)).toMatchObject({
      code: 403,
      message: "the console shows no member's Secrets, to anybody",
    });
    expect(await editor.api.get("/member-names?resource=pods&namespace=default")).toMatchObject({
      code: 403,
    });

    const everywhere = consoleAs(lab.consoleUrl, lab.consoleToken);
    expect(await everywhere.get(`${proxy}/namespaces/kube-system/pods/any/log`)).toMatchObject({ code: 403 });
    const { output } = await editor.run("get secrets");
    expect(output).toMatch(/^NAME .*\ndb [^]*These are the hub's Secrets/);
  });

  test("without a console, only who may read the credentials gets through, and the hub is still asked", async () => {
    await inPlaceOfConsole((_request, response) => response.writeHead(503).end("no upstream"));

    const metadata = { name: "reach-credentials" };
    const rules = [
      { apiGroups: ["", "skerry.dev"], resources: ["secrets", "clusters"], verbs: ["get", "list"] },
    ];
    const role = { apiVersion: `${RBAC}/v1`, kind: "ClusterRole", metadata, rules };
    const roleRef = { apiGroup: RBAC, kind: role.kind, ...metadata };
    const binding = { ...viewing(viewer.account, NS), kind: "ClusterRoleBinding", metadata, roleRef };
    await hub.put(role, binding);
    onTestFinished(() => Promise.all([hub.delete(binding), hub.delete(role)]));

    const [table, cat, log, unauthorised, noRoute] = await Promise.all([
      admin("get pod twin"),
      ok(admin("exec -i twin --member member-1 -- cat", "hello")),
      ok(viewer.run("logs twin --member member-1")),
      refused(viewer.run("exec twin --member member-1 -- true")),
      refused(editor.run("get pods")),
    ]);
    expect(columnOf(table.stdout, 0)).toEqual(["CLUSTER", "member-1", "member-2"]);
    expect(table.output).toContain("no upstream; going to the members directly");
    expect(cat).toBe("hello");
    expect(log).toContain("simulated log of main");
    expect(unauthorised).toContain(`you may not create pods/exec in the namespace ${NS} on the hub`);
    expect(noRoute).toContain("you may not read the members' credentials");
  });
});
