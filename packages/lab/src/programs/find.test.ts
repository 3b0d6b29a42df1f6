import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import type { ProgramName } from "./catalog.ts";
import { findProgram } from "./find.ts";
import { releaseOf } from "./release.ts";
import { onPath } from "./search-path.ts";

let dir: string;
let mirror: Server;
let published: Map<string, string | Buffer>;
let requests: string[];
let env: NodeJS.ProcessEnv;

// PATH has no package manager, so the mirror is the only source.
beforeEach(async () => {
  dir = mkdtempSync(join(tmpdir(), "skerry-test-"));
  mkdirSync(join(dir, "path"));
  for (const tool of ["tar", "gzip"])
    symlinkSync(onPath(tool, process.env)[0] ?? tool, join(dir, "path", tool));

  published = new Map();
  requests = [];
  mirror = createServer(({ url }, response) => {
    const original = `https:/${url}`;
    requests.push(original);
    response
      .writeHead(published.has(original) ? 200 : 404, { connection: "close" })
      .end(published.get(original));
  }).listen(0, "127.0.0.1");
  await once(mirror, "listening");

  const { port } = mirror.address() as AddressInfo;
  env = {
    PATH: join(dir, "path"),
    SKERRY_CACHE: join(dir, "cache"),
    SKERRY_MIRROR: `http://127.0.0.1:${port}`,
  };
});

afterEach(() => {
  mirror.close();
  rmSync(dir, { recursive: true });
});

const programOf = (version: string) => `#!/bin/sh\necho "v${version}"\n`;
const sha256 = (content: string | Buffer) => createHash("sha256").update(content).digest("hex");
const cached = () => readdirSync(join(dir, "cache", "bin"));

function place(path: string, content: string): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content, { mode: 0o755 });
  return path;
}

/** Lays a release out as its makers do. */
function publish(name: ProgramName, version: string): void {
  const { url, checksumUrl, entry } = releaseOf(name);
  if (!entry) {
    published.set(url, programOf(version)).set(checksumUrl, sha256(programOf(version)));
    return;
  }
  place(join(dir, "build", entry), programOf(version));
  const tarball = execFileSync("tar", ["-cz", dirname(entry)], { cwd: join(dir, "build") });
  published
    .set(url, tarball)
    .set(checksumUrl, `${sha256("")}  other.zip\n${sha256(tarball)}  ${basename(url)}\n`);
}

test("a program on PATH is used where it is", async () => {
  const path = place(join(dir, "path", "etcd"), programOf("3.10.0"));

  expect(await findProgram("etcd", { env })).toBe(path);
  expect(requests).toEqual([]);
});

test("one that is too old is passed over, and the user is told", async () => {
  place(join(dir, "path", "nats-server"), programOf("2.8.4"));
  publish("nats-server", "2.10.0");
  const reports: string[] = [];

  const path = await findProgram("nats-server", { env, report: (line) => reports.push(line) });

  expect(readFileSync(path, "utf8")).toBe(programOf("2.10.0"));
  expect(reports).toEqual([
    expect.stringContaining("2.8 is older than 2.9"),
    expect.stringContaining("Installing"),
  ]);
});

test.each(["etcd", "kube-apiserver"] as const)(
  "%s is downloaded once, however many ask at once",
  async (name) => {
    publish(name, "4.0.0");

    const paths = await Promise.all([1, 2, 3].map(() => findProgram(name, { env })));

    expect(paths.map((path) => execFileSync(path, { encoding: "utf8" }))).toEqual(Array(3).fill("v4.0.0\n"));
    expect(requests).toEqual([releaseOf(name).checksumUrl, releaseOf(name).url]);
  },
);

test.each(["etcd", "kube-apiserver"] as const)("%s is refused if its checksum differs", async (name) => {
  publish(name, "4.0.0");
  published.set(releaseOf(name).url, programOf("4.0.1"));

  await expect(findProgram(name, { env })).rejects.toThrow(/has the checksum \w+, but its makers published/);
  expect(new Set(readdirSync(join(dir, "cache"), { recursive: true }))).toEqual(new Set(["bin", "lock"]));
});

test("a download with no published checksum is not even fetched", async () => {
  publish("etcd", "4.0.0");
  published.set(releaseOf("etcd").checksumUrl, `${sha256("")}  other.zip\n`);

  await expect(findProgram("etcd", { env })).rejects.toThrow(/has no checksum for etcd-/);
  expect(requests).not.toContain(releaseOf("etcd").url);
});

test("a damaged copy in the cache is replaced", async () => {
  place(join(dir, "cache", "bin", "etcd"), "#!/bin/sh\nexit 1\n");
  publish("etcd", "4.0.0");

  expect(readFileSync(await findProgram("etcd", { env }), "utf8")).toBe(programOf("4.0.0"));
});

test("when every source fails, each one's reason is given", async () => {
  place(join(dir, "path", "micromamba"), "#!/bin/sh\necho 'channel is down'; exit 1\n");

  await expect(findProgram("etcd", { env })).rejects.toMatchObject({
    message: expect.stringMatching(
      /conda-forge: channel is down; nor from its makers' release: .* answered 404/,
    ),
    nextStep: expect.stringContaining("Put etcd 3.4 or later on PATH"),
  });
  expect(cached()).toEqual([]);
});
