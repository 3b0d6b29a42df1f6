import {
  APPROVAL,
  hashedName,
  ownerUidOf,
  pendingRemovals,
  type Placement,
  PLACEMENT_FINALIZER,
  placementRefFor,
  type PlacementSpec,
  REBALANCE_REQUEST,
  sourceRefOf,
  type Withdrawal,
  WITHDRAWAL_REQUEST,
} from "@skerry/api";
import {
  hasCode,
  isConflict,
  keyOf,
  type KubeObject,
  type Manifest,
  type Ref,
  refOf,
  sameJson,
  without,
} from "@skerry/kube";
import type { Context } from "@skerry/runtime";

/** The scheduler's writes to the hub. Each has a precondition, and ends when the view shows it. */
export class Records {
  readonly #context: Context;

  constructor(context: Context) {
    this.#context = context;
  }

  async create(source: KubeObject, spec: PlacementSpec, signal: AbortSignal): Promise<void> {
    const { hub, view } = this.#context;
    const isTaken = (ref: Ref) => view.object(keyOf(ref)) !== undefined;
    const { apiVersion, kind, ...name } = placementRefFor(refOf(source), isTaken);
    const metadata = { ...name, finalizers: [PLACEMENT_FINALIZER], ownerReferences: [ownerFor(source)] };
    const written = await hub.create({ apiVersion, kind, metadata, spec }, signal);
    await view.echo(written, undefined, signal);
  }

  /** Whether anything had to be written. Given the living source, it also ties the Placement to it, and takes off the requests that a decision has answered. */
  async update(placement: Placement, spec: PlacementSpec, signal: AbortSignal, source?: KubeObject) {
    const tied = source ? tiedTo(source, placement) : placement.metadata;
    // A request to withdraw is for how things stood when it was made, and must not lie in wait.
    const answered = [WITHDRAWAL_REQUEST, ...(spec.frozen ? [] : [APPROVAL, REBALANCE_REQUEST])];
    const metadata = source ? withoutRequests(tied, answered) : tied;
    if (metadata === placement.metadata && sameJson(spec, placement.spec)) return false;
    const written = await this.#context.hub.replace({ ...placement, metadata, spec }, signal);
    await this.#context.view.echo(written, placement.metadata.resourceVersion, signal);
    return true;
  }

  async terminate(placement: Placement, signal: AbortSignal): Promise<void> {
    const { uid, resourceVersion } = placement.metadata;
    await this.#context.hub.delete(refOf(placement), signal, { uid, resourceVersion });
  }

  /** Records what members still owe, and only then lets the Placement go. */
  async finish(placement: Placement, reason: string, owed: readonly Withdrawal[], signal: AbortSignal) {
    const { hub, emit } = this.#context;
    const resource = sourceRefOf(placement);
    for (const withdrawal of owed) {
      await hub.create(removalFor(resource, withdrawal), signal).catch((error: unknown) => {
        if (!isConflict(error)) throw error;
      });
    }
    const { uid, resourceVersion, finalizers = [], deletionTimestamp } = placement.metadata;
    const metadata = {
      resourceVersion,
      finalizers: finalizers.filter((name) => name !== PLACEMENT_FINALIZER),
    };
    // It is announced when the end is certain, and while something is left from which a successor would do so.
    const data = { resource, reason, owed: owed.map(({ cluster }) => cluster) };
    const announce = () => emit({ name: "placement.removed", data, occasion: uid });
    if (deletionTimestamp) await announce();
    try {
      await hub.patch(refOf(placement), { metadata }, signal);
    } catch (error) {
      // The view has yet to show that this was done before.
      if (hasCode(error, 404)) return;
      throw error;
    }
    if (deletionTimestamp) return;
    await announce();
    await hub.delete(refOf(placement), signal, { uid });
  }
}

/** Blocking, so that `--cascade=foreground` waits for the copies. */
function ownerFor({ apiVersion, kind, metadata: { name, uid } }: KubeObject) {
  return { apiVersion, kind, name, uid, blockOwnerDeletion: true };
}

function tiedTo(source: KubeObject, placement: Placement): Placement["metadata"] {
  const { metadata } = placement;
  const finalizers = new Set(metadata.finalizers);
  if (ownerUidOf(placement) === source.metadata.uid && finalizers.has(PLACEMENT_FINALIZER)) return metadata;
  return {
    ...metadata,
    finalizers: [...finalizers.add(PLACEMENT_FINALIZER)],
    ownerReferences: [ownerFor(source)],
  };
}

function withoutRequests(
  metadata: Placement["metadata"],
  requests: readonly string[],
): Placement["metadata"] {
  const { annotations = {} } = metadata;
  if (!requests.some((request) => request in annotations)) return metadata;
  return { ...metadata, annotations: without(annotations, ...requests) };
}

/** Its name follows from the withdrawal, so that making it again after a crash does no harm. */
function removalFor(resource: Ref, { cluster, action, cause, notAfter, id }: Withdrawal): Manifest {
  const { apiVersion, kind } = pendingRemovals;
  const name = hashedName(
    `${cluster}-${resource.name}-${resource.kind}`,
    `${cluster} ${keyOf(resource)} ${id}`,
  );
  return { apiVersion, kind, metadata: { name }, spec: { cluster, resource, action, cause, notAfter } };
}
