import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { connect } from "node:tls";
import { addressOf, LOOPBACK, portOf } from "../ports.ts";
import type { Daemon } from "../processes/table.ts";
import { ETCD_ENV } from "../programs/catalog.ts";
import { type Cluster, etcdUrlOf, portNamesOf } from "./cluster.ts";
import { commandLine, configFile } from "./command-line.ts";

/** One for each cluster. Sharing one would share its revision counter, and hide code that mixes them up. */
export function configureEtcd(cluster: Cluster): Daemon {
  const { layout, ports, credentials } = cluster;
  const [, name, peerName] = portNamesOf(cluster.name);
  const clientUrl = etcdUrlOf(cluster);
  const peerUrl = `https://${addressOf(ports, peerName)}`;
  const cert = configFile(cluster, "etcd.crt", credentials.etcd.cert);
  const key = configFile(cluster, "etcd.key", credentials.etcd.key);
  const authority = configFile(cluster, "etcd-ca.crt", credentials.etcdAuthority);
  mkdirSync(layout.data(cluster.name), { recursive: true, mode: 0o700 });

  const argv = commandLine(cluster.programs.etcd, {
    name: cluster.name,
    "data-dir": layout.data(cluster.name),
    "listen-client-urls": clientUrl,
    "advertise-client-urls": clientUrl,
    "listen-peer-urls": peerUrl,
    "initial-advertise-peer-urls": peerUrl,
    "initial-cluster": `${cluster.name}=${peerUrl}`,
    "cert-file": cert,
    "key-file": key,
    "trusted-ca-file": authority,
    "client-cert-auth": true,
    "peer-cert-file": cert,
    "peer-key-file": key,
    "peer-trusted-ca-file": authority,
    "peer-client-cert-auth": true,
    // A lone member has nobody to wait for, but sits out an election time-out at each restart.
    "heartbeat-interval": 50,
    "election-timeout": 500,
    logger: "zap",
    "log-level": "warn",
  });
  return { name, argv, env: ETCD_ENV, probe: (signal) => shakesHands(cluster, portOf(ports, name), signal) };
}

/** etcd listens early, but completes no handshake until it serves. */
async function shakesHands({ credentials }: Cluster, port: number, signal: AbortSignal): Promise<void> {
  const socket = connect({ host: LOOPBACK, port, ca: credentials.etcdAuthority, ...credentials.etcdClient });
  socket.setTimeout(2000, () => socket.destroy(new Error("no TLS handshake")));
  try {
    await once(socket, "secureConnect", { signal });
  } finally {
    socket.destroy();
  }
}
