/** It needs no root, only Debian's docker-registry, which is installed with the tools of real nodes. */
import { createHash, randomBytes } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { assignPorts } from "@skerry/lab";
import { createAuthority } from "@skerry/pki";
import { importPKCS8, SignJWT } from "jose";
import { expect, onTestFinished, test } from "vitest";
import { ENTRY } from "../src/support/entry.ts";
import { startProgram } from "../src/support/process.ts";
import { ok, refused, run, skerry } from "../src/support/run.ts";
import { aFolder } from "../src/support/scratch.ts";

const OCI = "application/vnd.oci.image";
const LOGIN = btoa("carrier:secret");

async function aRegistry(auth) {
  const { dir, write } = aFolder();
  const address = `127.0.0.1:${(await assignPorts(["registry"], {})).registry}`;
  const config = {
    version: "0.1",
    storage: { filesystem: { rootdirectory: dir } },
    http: { addr: address },
    auth,
  };
  const registry = startProgram("docker-registry", ["serve", write("config.yml", JSON.stringify(config))]);
  await expect.poll(registry.log).toContain("listening on");
  const fileOf = (digest) =>
    join(dir, "docker/registry/v2/blobs/sha256", digest.slice(7, 9), digest.slice(7), "data");
  return { address, fileOf };
}

/** Grants whatever is asked for, to one login. Returns a registry's settings for it. */
async function aTokenService() {
  const { cert, key } = await createAuthority("tokens");
  const signing = await importPKCS8(key, "ES256");
  const tokenFor = (scope) => {
    const [type, name, actions] = scope.split(":");
    return new SignJWT({ access: [{ type, name, actions: actions.split(",") }] })
      .setProtectedHeader({ alg: "ES256", x5c: [cert.replaceAll(/-----.*-----|\s/g, "")] })
      .setIssuer("tokens")
      .setAudience("registry")
      .setExpirationTime("5m")
      .sign(signing);
  };
  const server = createServer(({ url, headers }, response) => {
    if (headers.authorization !== `Basic ${LOGIN}`) return void response.writeHead(401).end();
    void tokenFor(new URL(url, "http://a").searchParams.get("scope")).then((token) =>
      response.end(JSON.stringify({ token })),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  const realm = `http://127.0.0.1:${server.address().port}`;
  return {
    token: { realm, service: "registry", issuer: "tokens", rootcertbundle: aFolder().write("ca.crt", cert) },
  };
}

/** A layout in which each name is an image for two platforms. */
function aLayout(names) {
  const { dir, write } = aFolder();
  mkdirSync(join(dir, "blobs/sha256"), { recursive: true });
  const store = (type, content) => {
    const bytes = Buffer.isBuffer(content)
      ? content
      : Buffer.from(JSON.stringify({ schemaVersion: 2, mediaType: `${OCI}.${type}`, ...content }));
    const hex = createHash("sha256").update(bytes).digest("hex");
    write(`blobs/sha256/${hex}`, bytes);
    return { mediaType: `${OCI}.${type}`, digest: `sha256:${hex}`, size: bytes.length };
  };
  const layers = [];
  const imageFor = (architecture) => {
    layers.push(store("layer.v1.tar", randomBytes(2_000_000)));
    const config = store("config.v1+json", { architecture });
    return {
      ...store("manifest.v1+json", { config, layers: layers.slice(-1) }),
      platform: { os: "linux", architecture },
    };
  };
  const manifests = names.map((name) => ({
    ...store("index.v1+json", { manifests: ["amd64", "arm64"].map(imageFor) }),
    annotations: { "org.opencontainers.image.ref.name": name },
  }));
  write("index.json", JSON.stringify({ schemaVersion: 2, manifests }));
  return { dir, layers, digests: manifests.map(({ digest }) => digest) };
}

const lines = (text) => text.trim().split("\n");
const damage = (file) => writeFileSync(file, readFileSync(file).reverse());

test("images go from one registry, through a folder, to another, with every platform and digest", async () => {
  const { dir, write } = aFolder();
  const [source, target] = [await aRegistry(), await aRegistry(await aTokenService())];
  const seeded = aLayout(lines(await ok(skerry("images", "list"))));
  await ok(skerry("images", "push", source.address, "--dir", seeded.dir));

  const valuesFor = (registry) => ["-f", write("my, values.yaml", `global: {imageRegistry: "${registry}"}`)];
  const carried = ["--dir", join(dir, "carried")];
  const pull = () => skerry("images", "pull", ...valuesFor(source.address), ...carried);
  const [layer] = seeded.layers;
  damage(source.fileOf(layer.digest));
  expect(await refused(pull())).toContain(`holds as ${layer.digest} is something else`);
  damage(source.fileOf(layer.digest));
  await ok(pull());

  const mirror = `${target.address}/team`;
  const push = (auths) =>
    run("env", [
      `REGISTRY_AUTH_FILE=${write("auth.json", JSON.stringify({ auths }))}`,
      process.execPath,
      ENTRY,
      "images",
      "push",
      mirror,
      ...carried,
    ]);
  const login = { [target.address]: { auth: LOGIN } };
  expect(await refused(push({}))).toContain(`docker login ${target.address}`);
  damage(join(dir, "carried/blobs", ...layer.digest.split(":")));
  expect(await refused(push(login))).toContain("is something else");
  await ok(pull());

  const wanted = lines(await ok(skerry("images", "list", ...valuesFor(mirror))));
  const pushed = lines(await ok(push(login))).map((line) => line.split("@"));
  expect(new Set(pushed.map(([name]) => name))).toEqual(new Set(wanted));
  expect(new Set(pushed.map(([, digest]) => digest))).toEqual(new Set(seeded.digests));
  for (const { digest, size } of seeded.layers) expect(readFileSync(target.fileOf(digest)).length).toBe(size);
});
