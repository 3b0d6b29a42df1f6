/** Turns an order into the record that a member is sent. */
import { type Cluster, holdsData, isCrd, isNamespace, RECREATE } from "@skerry/api";
import { type Desired, type Need, seal } from "@skerry/bus";
import { type Dependency, editionOf, type Reading } from "@skerry/interpret";
import { digestOf } from "@skerry/kube";
import { render } from "@skerry/render";
import type { Heading } from "./outbox.ts";
import type { Order, Send } from "./plan.ts";

/** A Secret's data is not on the bus. This is its hash there, and a way to the whole of it. */
export interface SecretSource {
  readonly digest: string;
  /** Undefined if it has changed since it was observed, in which case it is about to be observed again. */
  read(): Promise<Reading | undefined>;
}

export interface Draft {
  readonly heading: Heading;
  readonly complete: () => Promise<Desired | undefined>;
}

export function draftOf(
  order: Exclude<Order, { kind: "wait" | "none" }>,
  cluster: Cluster,
  needOf: (dependency: Dependency) => Need,
  secret: SecretSource | undefined,
): Draft {
  const about = { resource: order.resource, version: order.version, joined: cluster.metadata.uid };
  const whole = (record: Desired): Draft => ({ heading: record, complete: async () => record });
  const held = (reason: string) => ({ ...about, action: "hold", digest: "", state: "Held", reason }) as const;

  if (order.kind === "hold") return whole({ ...held(order.reason), state: order.state });
  if (order.kind === "remove") {
    const action = order.action === "Delete" ? "delete" : "release";
    return whole({ ...about, action, digest: order.id, cause: order.cause, notAfter: order.notAfter });
  }
  const { source, spec } = order;
  const rendering = render(source, spec, cluster);
  if (rendering.kind === "failed") return whole(held(rendering.message));

  const { manifest, dependencies } = rendering;
  const needs = dependencies.length > 0 ? dependencies.map(needOf) : undefined;
  const apply = { ...about, action: "apply", needs, ...termsOf(order, cluster) } as const;
  if (!secret) {
    return whole({
      ...apply,
      digest: digestOf(spec.run ? [manifest, spec.run.id] : manifest),
      content: { manifest },
    });
  }

  const { sealingKey } = cluster.spec;
  if (!sealingKey) return whole(held("the member has no key to seal Secrets to: join it again"));
  // What the overrides make of its annotations cannot be told without reading it.
  const overriding = spec.overrides
    ? [spec.overrides.map(({ rules }) => rules), cluster.metadata.labels]
    : [];
  const heading = { ...apply, digest: digestOf([secret.digest, sealingKey, ...overriding]) };
  return {
    heading,
    async complete() {
      const reading = await secret.read();
      const full = reading && render(reading, spec, cluster);
      if (full?.kind !== "rendered") return full && held(full.message);
      return { ...heading, content: { sealed: await seal(full.manifest, sealingKey) } };
    },
  };
}

/** How the member is to treat the content. */
function termsOf({ source, spec }: Send, cluster: Cluster) {
  const { object, type } = source;
  const { policy, adopts = [], following, run, clusters } = spec;
  const isIt = ({ name }: { name: string }) => name === cluster.metadata.name;
  // No namespace's policy may take over a CRD, which is the whole member's.
  const standIn = isNamespace(object) || (isCrd(object) && following?.includes(cluster.metadata.name));
  return {
    adopt:
      !standIn &&
      (policy ? policy.rules.conflictResolution === "Adopt" : adopts.includes(cluster.metadata.name)),
    standIn: standIn || undefined,
    recreate: (object.metadata.annotations?.[RECREATE] === "true" && !holdsData(object) && !run) || undefined,
    retain: type.retained?.length ? [...type.retained] : undefined,
    replicasPath: type.replicas,
    run: run && { id: run.id, started: run.clusters?.some(isIt) ?? false },
    basis: { edition: editionOf(source, spec, cluster), replicas: clusters.find(isIt)?.replicas },
  };
}
