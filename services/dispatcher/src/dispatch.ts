import { type Cluster, editionOf } from "@skerry/api";
import { type Desired, seal } from "@skerry/bus";
import { digestOf, type KubeObject, refOf } from "@skerry/kube";
import { render } from "@skerry/render";
import { allOf, type Context, type Fleet } from "@skerry/runtime";
import type { Heading, Outbox } from "./outbox.ts";
import { type Order, orderFor } from "./plan.ts";

/** A Secret's data is not on the bus. This is its hash there, and a way to the whole of it. */
interface SecretSource {
  readonly digest: string;
  /** Undefined if it has changed since it was observed, in which case it is about to be observed again. */
  read(): Promise<KubeObject | undefined>;
}

interface Draft {
  readonly heading: Heading;
  readonly complete: () => Promise<Desired | undefined>;
}

/** Tells each member what it is to do about one object, where that is news to it. */
export async function dispatch(context: Context, outboxes: Fleet<Outbox>, key: string, signal: AbortSignal) {
  const { view, emit } = context;
  const epoch = view.trusted?.epoch;
  if (epoch === undefined) return;

  const source = view.object(key);
  const inputs = {
    epoch,
    source,
    revision: source && view.revisionOf(source),
    placement: view.placementOf(key),
    removals: view.removalsOf(key),
  };
  const secret = secretSourceOf(context, key, signal);
  const changed: { cluster: string; heading: Heading }[] = [];

  const tell = async (cluster: Cluster) => {
    const outbox = outboxes.get(cluster.metadata.name);
    const order = orderFor(cluster.metadata.name, inputs);
    if (!outbox || order.kind === "wait") return;
    if (order.kind === "none") return outbox.delete(key);

    const { heading, complete } = draftOf(order, cluster, secret);
    const record = outbox.holds(key, heading) ? undefined : await complete();
    if (!record) return;
    if (record.action === "apply" && record.digest !== outbox.digestOf(key)) {
      changed.push({ cluster: cluster.metadata.name, heading });
    }
    await outbox.put(key, record);
  };
  await allOf(view.clusters().map(tell));

  if (!changed[0]) return;
  const { resource, version } = changed[0].heading;
  const clusters = changed.map(({ cluster }) => cluster).sort();
  await emit({ name: "object.dispatched", data: { resource, clusters, version }, occasion: version });
}

function draftOf(
  order: Exclude<Order, { kind: "wait" | "none" }>,
  cluster: Cluster,
  secret?: SecretSource,
): Draft {
  const about = { resource: order.resource, version: order.version, joined: cluster.metadata.uid };
  const whole = (record: Desired): Draft => ({ heading: record, complete: async () => record });
  const hold = (reason: string) => whole({ ...about, action: "hold", digest: "", reason });

  if (order.kind === "hold") return hold(order.reason);
  if (order.kind === "remove") {
    return whole({ ...about, action: order.action === "Delete" ? "delete" : "release", digest: order.id });
  }
  const basis = { edition: editionOf(order.source), replicas: order.part.replicas };
  const apply = { ...about, action: "apply", adopt: order.adopt, basis } as const;
  if (!secret) {
    const manifest = render(order.source, order.part);
    return whole({ ...apply, digest: digestOf(manifest), content: { manifest } });
  }

  const { sealingKey } = cluster.spec;
  if (!sealingKey) return hold("the member has no key to seal Secrets to: join it again");
  const heading = { ...apply, digest: digestOf([secret.digest, sealingKey]) };
  return {
    heading,
    async complete() {
      const source = await secret.read();
      return source && { ...heading, content: { sealed: await seal(render(source, {}), sealingKey) } };
    },
  };
}

function secretSourceOf({ view, hub }: Context, key: string, signal: AbortSignal): SecretSource | undefined {
  const { object, secretDigest } = view.record(key) ?? {};
  if (!object || secretDigest === undefined) return undefined;

  let reading: Promise<KubeObject | undefined> | undefined;
  const read = async () => {
    const whole = await hub.get(refOf(object), signal);
    return whole?.metadata.resourceVersion === object.metadata.resourceVersion ? whole : undefined;
  };
  return { digest: secretDigest, read: () => (reading ??= read()) };
}
