import { once } from "node:events";
import { readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { connect } from "node:tls";
import { assignPorts } from "@skerry/lab";
import { expect, test } from "vitest";
import { runServices } from "../support/process.ts";
import { ok, refused, skerry } from "../support/run.ts";
import { aFolder } from "../support/scratch.ts";

test("a service with no hub and no bus waits, and serves each new certificate without a restart", async () => {
  const { dir, write } = aFolder();
  const { nobody } = await assignPorts(["nobody"], {});
  const provide = (hosts) =>
    ok(
      skerry("credentials", "--dir", dir, `--hub-url=https://127.0.0.1:${nobody}`, `--host=metrics=${hosts}`),
    );
  await provide("127.0.0.1");
  expect(await provide("127.0.0.1")).toBe("The credentials are up to date.\n");
  const file = (name) => join(dir, "metrics-tls", name);
  expect(statSync(file("tls.key")).mode & 0o077).toBe(0);

  const flags = [`--nats=127.0.0.1:${nobody}`, `--kubeconfig=${join(dir, "sync-kubeconfig", "kubeconfig")}`];
  const tls = [`--tls-cert-file=${file("tls.crt")}`, `--tls-key-file=${file("tls.key")}`];
  const service = await runServices("sync", ...flags, ...tls);
  const names = async () => {
    const socket = connect({
      host: "127.0.0.1",
      port: Number(new URL(service.url).port),
      ca: readFileSync(file("ca.crt")),
    });
    await once(socket, "secureConnect");
    const { subjectaltname } = socket.getPeerCertificate();
    socket.destroy();
    return subjectaltname;
  };
  await expect.poll(service.log).toContain("cannot reach NATS");

  write("metrics-tls/tls.key", "");
  await expect.poll(service.log).toContain("keeping the last certificate");
  expect(await names()).toBe("IP Address:127.0.0.1");
  expect(await refused(skerry("run", "sync", ...flags, ...tls))).toContain("--tls-key-file are wrong");

  rmSync(file("tls.key"));
  await provide("127.0.0.1,renewed.test");
  await expect.poll(names).toContain("renewed.test");
});
