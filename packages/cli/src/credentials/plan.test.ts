import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { provide } from "./plan.ts";

const hosts = new Map(["hub", "etcd", "nats", "routes", "console"].map((name) => [name, [`${name}.test`]]));
const wishes = { days: 90, hosts, hub: { url: "https://hub.test", adminUrl: "https://127.0.0.1:6443" } };

/** Returns the sets that changed. */
async function run(sets, changes = {}, daysLater = 0) {
  const changed = [];
  async function keep(set, make) {
    const files = await make(sets[set] ?? {});
    if (JSON.stringify(files) !== JSON.stringify(sets[set])) changed.push(set);
    return (sets[set] = files);
  }
  await provide({ keep }, { ...wishes, ...changes }, Date.now() + daysLater * 86_400_000);
  return changed;
}

test("a second run changes nothing, and a new host changes one certificate", async () => {
  const sets = {};
  await run(sets);
  expect(await run(sets)).toEqual([]);
  expect(await run(sets, { hosts: new Map([...hosts, ["console", ["new.test"]]]) })).toEqual(["console-tls"]);
});

test("old certificates are renewed, and no authority, password or signing key", async () => {
  const sets = {};
  const all = await run(sets);
  const renewed = await run(sets, {}, 70);
  expect(all.filter((set) => !renewed.includes(set))).toEqual([
    "authorities",
    "nats-passwords",
    "nats-client",
    "hub-keys",
  ]);
});

test("a service's certificate opens neither etcd nor the broker's routes", async () => {
  const sets = {};
  await run(sets);
  const sync = new X509Certificate(sets["sync-kubeconfig"]["tls.crt"]);
  const trusts = (pem) => sync.verify(new X509Certificate(pem).publicKey);
  expect(sync.subject).toBe("O=skerry:sync\nCN=skerry:sync");
  expect(
    [sets["hub-keys"]["client-ca.crt"], sets["etcd-tls"]["ca.crt"], sets["routes-tls"]["ca.crt"]].map(trusts),
  ).toEqual([true, false, false]);
});
