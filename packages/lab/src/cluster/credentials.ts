import { generateKeyPairSync } from "node:crypto";
import * as z from "zod";
import { createAuthority, issueCertificate } from "@skerry/pki";
import type { Layout } from "../layout.ts";
import { LOOPBACK } from "../ports.ts";
import { readJson, writeJson } from "../private-file.ts";
import { API_SERVICE_ADDRESS, LAB_ADDRESS } from "../real/addresses.ts";

/** The name in an API server's certificate. */
export const API_SERVER = "kube-apiserver";

/** How real nodes and their pods reach it. */
const INNER_HOSTS = [
  LAB_ADDRESS,
  API_SERVICE_ADDRESS,
  "kubernetes",
  "kubernetes.default",
  "kubernetes.default.svc",
  "kubernetes.default.svc.cluster.local",
];

const KeyPair = z.object({ cert: z.string(), key: z.string() });

const Credentials = z.object({
  authority: KeyPair,
  server: KeyPair,
  serviceAccountKey: z.string(),
  // An authority of its own, or any client of the API server could read the store directly.
  etcdAuthority: z.string(),
  etcd: KeyPair,
  etcdClient: KeyPair,
  users: z.object({
    admin: KeyPair,
    skerry: KeyPair,
    controllerManager: KeyPair,
    scheduler: KeyPair,
    nodes: KeyPair,
  }),
});
export type Credentials = z.infer<typeof Credentials>;
export type User = keyof Credentials["users"];

/** Made on first use and kept, even across a wipe. No cluster accepts another's. */
export async function credentialsOf(layout: Layout, cluster: string): Promise<Credentials> {
  const path = layout.config(cluster, "credentials.json");
  const kept = readJson(path, Credentials);
  if (kept) return kept;

  const credentials = await createCredentials(cluster);
  writeJson(path, credentials);
  return credentials;
}

async function createCredentials(cluster: string): Promise<Credentials> {
  const authority = await createAuthority(`skerry-lab-${cluster}`);
  const etcdAuthority = await createAuthority(`skerry-lab-${cluster}-etcd`);
  const hosts = [LOOPBACK, "localhost"];
  // The names tell writers apart in the audit log. The group needs no binding, so it survives a wipe.
  const user = (name: string) => issueCertificate(authority, { name, groups: ["system:masters"] });
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });

  return {
    authority,
    server: await issueCertificate(authority, { name: API_SERVER, hosts: [...hosts, ...INNER_HOSTS] }),
    serviceAccountKey: privateKey.export({ type: "sec1", format: "pem" }).toString(),
    etcdAuthority: etcdAuthority.cert,
    etcd: await issueCertificate(etcdAuthority, { name: "etcd", hosts }),
    etcdClient: await issueCertificate(etcdAuthority, { name: "kube-apiserver" }),
    users: {
      admin: await user("admin"),
      skerry: await user("skerry"),
      controllerManager: await user("system:kube-controller-manager"),
      scheduler: await user("system:kube-scheduler"),
      nodes: await user("simulated-nodes"),
    },
  };
}
