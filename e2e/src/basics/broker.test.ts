import { dialHub, EXPORTS, NODE_LINE, nodeSubjectsOf, parseServer } from "@skerry/bus";
import { assignPorts } from "@skerry/lab";
import { createAuthority, issueCertificate } from "@skerry/pki";
import { readSettings } from "@skerry/runtime";
import { expect, test } from "vitest";
import { aBroker, open, threeNodes } from "../support/own-brokers.ts";
import { ok, refused, skerry } from "../support/run.ts";
import { aFolder } from "../support/scratch.ts";
import { signal } from "../support/site.ts";

test("each connection to NATS reads the authority and the password anew", async () => {
  const { dir, write } = aFolder();
  const address = `127.0.0.1:${(await assignPorts(["nats"], {}))["nats"]}`;
  const configure = async (password: string, host = "127.0.0.1") => {
    const authority = await createAuthority("bus");
    const { cert, key } = await issueCertificate(authority, { name: "nats", hosts: [host] });
    const config = {
      listen: address,
      jetstream: { store_dir: dir },
      tls: { cert_file: write("tls.crt", cert), key_file: write("tls.key", key) },
      authorization: { users: [{ user: "skerry", password }] },
    };
    return { file: write("nats.conf", JSON.stringify(config)), ca: authority.cert };
  };
  const first = await configure("one");
  const broker = await aBroker(first.file);
  const files = { natsCaFile: write("ca.crt", first.ca), natsPasswordFile: write("password", "one\n") };
  const settings = readSettings({ nats: `nats://skerry@${address}`, ...files }, {});
  const bus = await open(settings);

  const events = ["events", "--no-follow", "--events-url", `tls://skerry:one@${address}`];
  expect(await refused(skerry(...events))).toContain("Give the authority");
  await ok(skerry(...events, "--events-ca-file", files.natsCaFile));

  const second = await configure("two");
  broker.send("SIGHUP");
  await expect.poll(() => bus.failure.aborted).toBe(true);
  await expect(open(settings)).rejects.toThrow("certificate");
  write("ca.crt", second.ca);
  await expect(open(settings)).rejects.toThrow("refused the credential");
  write("password", "two");
  const next = await open(settings);

  write("ca.crt", (await configure("three", "localhost")).ca);
  broker.send("SIGHUP");
  await expect.poll(() => next.failure.aborted).toBe(true);
  await expect(open(settings)).rejects.toThrow("does not match certificate's altnames");
});

test("no node of NATS gives a register as it was before its last write", async () => {
  const registers = [];
  for (const nats of (await threeNodes()).addresses) {
    const opening = async () => (await open(readSettings({ nats, natsReplicas: "3" }, {}))).register("turns");
    await expect.poll(async () => registers.push(await opening())).toBeTruthy();
  }
  let revision = 0;
  for (let turn = 0; turn < 300; turn++) {
    const text = `turn ${turn}`;
    revision = await registers[turn % 3].write(text, revision);
    expect(await Promise.all(registers.map((register) => register.read()))).toEqual(
      registers.map(() => ({ revision, text })),
    );
  }
});

test("an agent that dials again after a reload still hears a hub on another node of NATS", async () => {
  const [agent, all] = [{ member: "eu", node: "a" }, nodeSubjectsOf("eu")];
  const imports = [
    { service: { account: "SKERRY", subject: all.reports } },
    { stream: { account: "SKERRY", subject: all.orders } },
  ];
  const { nodes, addresses } = await threeNodes({
    accounts: {
      SKERRY: { jetstream: "enabled", users: [{ user: "hub", password: "p" }], exports: EXPORTS },
      NODES: { users: [{ user: "node", password: "p" }], imports },
    },
  });
  let hub;
  await expect
    .poll(async () => (hub = await open(readSettings({ nats: `hub:p@${addresses[1]}` }, {}))))
    .toBeDefined();
  const lines = hub.nodes(() => undefined, signal);

  for (const round of [1, 2, 3]) {
    let heard;
    const line = await dialHub(
      parseServer(`node:p@${addresses[0]}`),
      { ...agent, line: NODE_LINE },
      ({ digest }) => (heard = digest),
      () => undefined,
    );
    const order = { digest: `round ${round}`, plan: { type: "none" } };
    await expect.poll(() => (lines.send(agent.member, agent.node, order), heard)).toBe(order.digest);
    for (const { send, log } of nodes) {
      send("SIGHUP");
      await expect.poll(() => log().split("Reloaded server configuration").length - 1).toBe(round);
    }
    await line.close();
  }
});
