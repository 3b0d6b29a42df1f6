import {
  isDecidedFor,
  type PendingRemoval,
  type Placement,
  type RemovalAction,
  sourceRefOf,
  versionOf,
} from "@skerry/api";
import { type KubeObject, type Ref, refOf } from "@skerry/kube";
import type { Part } from "@skerry/render";

export interface Inputs {
  readonly epoch: number;
  readonly source: KubeObject | undefined;
  /** The source's place in the hub's own history, if it has one. */
  readonly revision: string | undefined;
  readonly placement: Placement | undefined;
  readonly removals: readonly PendingRemoval[];
}

interface About {
  readonly resource: Ref;
  readonly version: string;
}

export interface Send extends About {
  readonly kind: "send";
  readonly source: KubeObject;
  readonly part: Part;
  readonly adopt: boolean;
}

export type Order =
  | Send
  | (About & { readonly kind: "remove"; readonly action: RemovalAction; readonly id: string })
  | (About & { readonly kind: "hold"; readonly reason: string })
  /** The scheduler has not caught up: whatever the member was last told stands. */
  | { readonly kind: "wait" }
  /** Nothing is desired of the member, which leaves any copy there alone. */
  | { readonly kind: "none" };

/** What one member is to be told about one object. A removal comes only from a record on the hub. */
export function orderFor(
  member: string,
  { epoch, source, revision = "0", placement, removals }: Inputs,
): Order {
  const share = placement?.spec.clusters.find(({ name }) => name === member);
  const withdrawal = placement?.spec.withdrawals?.find(({ cluster }) => cluster === member);

  if (placement && (share || withdrawal)) {
    const { metadata, spec } = placement;
    const version = versionOf(epoch, metadata.resourceVersion, revision);
    const about = { resource: sourceRefOf(placement), version };

    if (withdrawal) return { ...about, kind: "remove", action: withdrawal.action, id: withdrawal.id };
    if (spec.frozen) return { ...about, kind: "hold", reason: spec.frozen.message };
    if (!source || !isDecidedFor(placement, source)) return { kind: "wait" };
    const adopt = spec.policy?.rules.conflictResolution === "Adopt";
    const firstOrdinal = spec.ordinals?.find(({ name }) => name === member)?.start;
    const part = { replicas: share?.replicas, completions: share?.completions, firstOrdinal };
    return { kind: "send", resource: refOf(source), version, source, part, adopt };
  }

  const removal = removals.find(({ spec }) => spec.cluster === member);
  if (!removal) return { kind: "none" };
  const { metadata, spec } = removal;
  const version = versionOf(epoch, metadata.resourceVersion);
  return { kind: "remove", resource: spec.resource, version, action: spec.action, id: metadata.uid };
}
