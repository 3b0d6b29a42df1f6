import { readFileSync } from "node:fs";
import { get, type RequestOptions } from "node:https";
import { Kube, loadKubeconfig } from "@skerry/kube";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createAuthority, issueCertificate } from "@skerry/pki";
import { credentialsOf } from "./cluster/credentials.ts";
import { layoutOf } from "./layout.ts";
import { type ApiServer, startApiServer } from "./standalone.ts";

const NOTE = { apiVersion: "v1", kind: "ConfigMap", namespace: "default", name: "note" };
let server: ApiServer;
let kube: Kube;

beforeAll(async () => {
  server = await startApiServer({}, AbortSignal.timeout(300_000));
  kube = new Kube(loadKubeconfig(server));
});

afterAll(async () => {
  await server.close();
  await kube.close();
});

function statusOf(url: string, tls: RequestOptions): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    get(url, { ...tls, agent: false }, (response) => resolve(response.resume().statusCode)).on(
      "error",
      reject,
    );
  });
}

function writeNote(signal: AbortSignal) {
  const { name, namespace, ...kind } = NOTE;
  return kube.apply({ ...kind, metadata: { name, namespace }, data: { text: "confidential" } }, signal);
}

test("the API server admits only certificates of its own authority", async () => {
  const admin = { name: "tester", groups: ["system:masters"] };
  const url = `${server.server}/version`;
  const ca = server.authority.cert;

  expect(await statusOf(url, { ca, ...(await issueCertificate(server.authority, admin)) })).toBe(200);
  expect(
    await statusOf(url, { ca, ...(await issueCertificate(await createAuthority("other"), admin)) }),
  ).toBe(401);
  expect(await statusOf(url, { ca })).toBe(401);
});

test("etcd admits the API server, and none of the API server's clients", async () => {
  const layout = layoutOf(server.dir);
  const { etcdAuthority: ca, etcdClient, users } = await credentialsOf(layout, server.context);
  const url = `${server.etcdUrl}/version`;

  expect(await statusOf(url, { ca, ...etcdClient })).toBe(200);
  await expect(statusOf(url, { ca, ...users.admin })).rejects.toThrow(/certificate|ECONNRESET|hang up/);
  await expect(statusOf(url, { ca })).rejects.toThrow(/certificate|ECONNRESET|hang up/);
});

test("the audit log names each writer, and holds neither reads nor content", async ({ signal }) => {
  await kube.get(NOTE, signal);
  await writeNote(signal);

  const log = () => readFileSync(server.auditLog, "utf8");
  const entries = () =>
    log()
      .split("\n")
      .filter((line) => line.includes('"name":"note"'));
  await expect
    .poll(() => entries().map((line): unknown => JSON.parse(line)))
    .toMatchObject([{ verb: "patch", user: { username: "admin" } }]);
  expect(log()).not.toContain("confidential");
});

test("objects survive SIGKILL, and not a wipe", async ({ signal }) => {
  const note = await writeNote(signal);

  await server.stop({ kill: true });
  await expect(kube.get(NOTE, signal)).rejects.toThrow(/cannot reach/);
  await server.start(signal);
  expect(await kube.get(NOTE, signal)).toEqual(note);

  await server.start(signal, { wipe: true });
  expect(await kube.get(NOTE, signal)).toBeUndefined();
});
