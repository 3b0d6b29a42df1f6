import { Kube, valueAt } from "@skerry/kube";
import { credentialsOf } from "./cluster/credentials.ts";
import { layoutOf } from "./layout.ts";
import { addressOf } from "./ports.ts";
import { runningState } from "./state.ts";

/** Makes a cluster's etcd forget every revision but the latest, through its JSON gateway. */
export async function compactEtcd(cluster: string, dir: string, signal: AbortSignal): Promise<void> {
  const layout = layoutOf(dir);
  const server = `https://${addressOf(runningState(layout).ports, `${cluster}.etcd`)}`;
  const { etcdAuthority, etcdClient } = await credentialsOf(layout, cluster);
  const { transport } = new Kube({
    endpoint: { server, ca: etcdAuthority },
    credential: async () => ({ headers: {}, ...etcdClient }),
  });
  const post = (verb: string, body: object) =>
    transport.request({ method: "POST", path: `/v3/kv/${verb}`, body }, signal);
  try {
    // A write makes a revision that cannot have been compacted already.
    const revision = valueAt(await post("put", { key: btoa("compacted") }), "header", "revision");
    await post("compaction", { revision, physical: true });
  } finally {
    await transport.close();
  }
}
