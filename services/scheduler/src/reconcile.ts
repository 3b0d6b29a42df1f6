import { randomUUID } from "node:crypto";
import {
  compareRevisions,
  CRD,
  CRDS,
  isAway,
  isInForce,
  isStandIn,
  isTiedTo,
  namespaceKey,
  namespaceRef,
  ownerUidOf,
  type Placement,
  PLACEMENT_FINALIZER,
  type PlacementSpec,
  sourceRefOf,
  travels,
} from "@skerry/api";
import {
  type Answers,
  causeOfEnd,
  dropDone,
  type Evidence,
  fateOf,
  freeze,
  heirOf,
  NO_POLICY,
  owedByAbsent,
  regroup,
  owedWithoutPlacement,
  withdrawAll,
} from "@skerry/decide";
import { hasCode, KindNotServed, type KubeObject, refOf } from "@skerry/kube";
import type { Context, Fleet, Result } from "@skerry/runtime";
import type { Decider } from "./live/decider.ts";
import { isBound } from "./live/followers.ts";
import type { LiveMember } from "./live/member.ts";
import type { Surroundings } from "./live/surroundings.ts";
import { awaitsThaw } from "./live/thaw.ts";
import { Records } from "./records.ts";

/** No message says that an API has come back empty, so the hub is asked again. */
const UNSERVED_RECHECK_MS = 30_000;
/** Kinds are watched apart, so an object of a namespace that was made again may be seen before the old one has gone. */
const NAMESPACE_RECHECK_MS = 2000;

export class Scheduling {
  readonly #context: Context;
  readonly #members: Fleet<LiveMember>;
  readonly #surroundings: Surroundings;
  readonly #decider: Decider;
  readonly #records: Records;

  /** The decision in a Placement that was deleted under a living source that has no stand-in, for the next to start from. */
  readonly #inherited = new Map<string, PlacementSpec>();

  /** The UID of a source that the hub said is ending, for as long as a lagging view may show it alive. */
  readonly #ended = new Map<string, string>();

  constructor(context: Context, members: Fleet<LiveMember>, surroundings: Surroundings, decider: Decider) {
    this.#context = context;
    this.#members = members;
    this.#surroundings = surroundings;
    this.#decider = decider;
    this.#records = new Records(context);
  }

  async reconcile(key: string, signal: AbortSignal): Promise<Result> {
    const { view } = this.#context;
    await this.#clearRemovals(key, signal);
    if (!view.trusted) return;

    const source = view.object(key);
    const standIn = view.standInOf(key);
    const placement = view.placementOf(key) ?? standIn;
    if (source?.metadata.uid !== this.#ended.get(key)) this.#ended.delete(key);
    if (!placement) return this.#begin(key, source, signal);
    if (standIn && standIn !== placement && !placement.metadata.deletionTimestamp) {
      await this.#records.dismiss(standIn, signal);
    }
    if (source && isTiedTo(placement, source)) return this.#keep(key, placement, source, signal);

    const evidence = await this.#evidenceFor(placement, signal);
    const fate = fateOf(placement, evidence);
    if (!view.trusted) return;
    switch (fate.kind) {
      case "keep":
        return this.#keep(key, placement, fate.source, signal);
      case "wait":
        return;
      case "freeze": {
        const { kind, apiVersion } = placement.spec.resource;
        const spec = freeze(
          placement.spec,
          "KindNotServed",
          `the hub no longer serves ${kind} in ${apiVersion}`,
        );
        await this.#records.update(placement, spec, signal);
        return { kind: "wait", ms: UNSERVED_RECHECK_MS };
      }
      case "terminate":
        return this.#records.terminate(placement, signal);
      case "withdraw": {
        const owner = ownerUidOf(placement) ?? source?.metadata.uid;
        if (owner) this.#ended.set(key, owner);
        // The last word is the heir's, and only its stand-in shows that it was deleted as an orphan.
        const action = standIn && !ownerUidOf(standIn) ? "Release" : fate.action;
        const spec = withdrawAll(regroup(placement.spec, view.clusters()), action, randomUUID());
        if (isFinished(placement)) return;
        const isWritten = await this.#records.update(placement, spec, signal);
        this.#inherited.delete(key);
        if (isWritten) return;
        const owed = owedByAbsent(spec, this.#answersFor(key));
        if (owed && awaitsThaw(placement, view, this.#surroundings)) return { kind: "retry" };
        return owed && this.#records.finish(placement, causeOfEnd(action), owed, signal);
      }
      case "abandon":
        if (isFinished(placement)) return;
        return this.#abandon(key, placement, evidence, signal);
    }
  }

  /** Another replica has the others now, so what is remembered of them would soon be wrong. */
  keepOnly(isOurs: (key: string) => boolean): void {
    for (const key of this.#inherited.keys()) if (!isOurs(key)) this.#inherited.delete(key);
  }

  async #begin(key: string, source: KubeObject | undefined, signal: AbortSignal): Promise<Result> {
    const namespace = this.#context.view.object(namespaceKey(source?.metadata.namespace ?? ""));
    const lives = source && !this.#ended.has(key) && !source.metadata.deletionTimestamp;
    if (lives && !namespace?.metadata.deletionTimestamp)
      return this.#place(key, source, this.#inherited.get(key), signal);
    this.#inherited.delete(key);
    return lives ? { kind: "wait", ms: NAMESPACE_RECHECK_MS } : undefined;
  }

  /** Makes the object's Placement, if it is to have one. */
  #place(key: string, source: KubeObject, previous: PlacementSpec | undefined, signal: AbortSignal) {
    const record = async (spec: PlacementSpec | undefined) => {
      const standIn = this.#context.view.standInOf(key);
      // Deleting the Placement of an object that nothing binds is how a user lets go of it.
      if (spec && (standIn || spec.frozen?.reason !== NO_POLICY))
        await this.#records.create(source, spec, signal);
      else if (standIn) await this.#records.dismiss(standIn, signal);
      this.#inherited.delete(key);
    };
    return this.#decider.decide({ key, source, previous }, record, signal);
  }

  async #abandon(
    key: string,
    placement: Placement,
    evidence: Evidence,
    signal: AbortSignal,
  ): Promise<Result> {
    const spec = { ...placement.spec, withdrawals: undefined };
    if (evidence.kind === "present" && !isInForce(placement))
      return this.#place(key, evidence.source, spec, signal);

    // The copies are to end with their heir however soon it goes, and a successor is to know where they are.
    const heir = heirOf(placement, evidence, (source) => isBound(this.#context.view, source));
    if (!heir) this.#inherited.set(key, spec);
    else
      await this.#records.keepFor(heir, spec, signal).catch((error: unknown) => {
        // A full quota, or the deletion of the Placements' CRD, is not to hold up what a user has asked for.
        const isRefused = hasCode(error, 403) || hasCode(error, 405);
        if (!isRefused || heir.metadata.uid !== ownerUidOf(placement)) throw error;
        this.#inherited.set(key, spec);
      });
    const owed = owedWithoutPlacement(placement.spec, this.#answersFor(key));
    return this.#records.finish(placement, "PlacementDeleted", owed, signal);
  }

  async #keep(key: string, placement: Placement, source: KubeObject, signal: AbortSignal): Promise<Result> {
    this.#inherited.delete(key);
    const done = dropDone(placement.spec, this.#answersFor(key));
    const isAwaiting =
      done !== placement.spec && awaitsThaw(placement, this.#context.view, this.#surroundings);
    const previous = isAwaiting ? placement.spec : done;
    // It is decided all the same, since two that follow each other would otherwise both wait.
    const result = await this.#renew(key, placement, source, previous, signal);
    return isAwaiting ? { kind: "retry" } : result;
  }

  async #renew(
    key: string,
    placement: Placement,
    source: KubeObject,
    previous: PlacementSpec,
    signal: AbortSignal,
  ): Promise<Result> {
    if (isStandIn(placement)) return this.#place(key, source, previous, signal);
    const record = (spec: PlacementSpec | undefined) =>
      spec
        ? this.#records.update(placement, spec, signal, source)
        : this.#records.finish(placement, "Unneeded", [], signal);
    if (travels(source)) return this.#decider.decide({ key, source, previous }, record, signal);
    await record(freeze(previous, "StaysHome", "the object is now of a sort that never travels"));
  }

  async #evidenceFor(placement: Placement, signal: AbortSignal): Promise<Evidence> {
    const { hub } = this.#context;
    const ref = sourceRefOf(placement);
    try {
      // A namespace's contents are deleted in no particular order, so the source may simply be next.
      const namespace = ref.namespace ? await hub.get(namespaceRef(ref.namespace), signal) : undefined;
      const source = await hub.get(ref, signal);
      const namespaceIsGoing = namespace?.metadata.deletionTimestamp !== undefined;
      return source ? { kind: "present", source, namespaceIsGoing } : { kind: "gone" };
    } catch (error) {
      if (!(error instanceof KindNotServed)) throw error;
      return { kind: (await this.#wentWithItsCrd(placement, signal)) ? "gone" : "unserved" };
    }
  }

  /**
   * A hub deletes a CRD only after its last object. A Placement with no owner may have come from a
   * backup, ahead of both.
   */
  async #wentWithItsCrd(placement: Placement, signal: AbortSignal): Promise<boolean> {
    const crd = placement.spec.dependencies?.find(({ kind }) => kind === CRD);
    if (!crd || !ownerUidOf(placement)) return false;
    return (await this.#context.hub.get({ ...CRDS, name: crd.name }, signal)) === undefined;
  }

  /** A PendingRemoval goes when it is done, its member has left, or a later Placement wants the copy. */
  async #clearRemovals(key: string, signal: AbortSignal): Promise<void> {
    const { view, hub } = this.#context;
    for (const removal of view.removalsOf(key)) {
      if (!view.trusted) return;
      const { cluster } = removal.spec;
      const { uid, resourceVersion } = removal.metadata;
      const placement = view.placementOf(key);
      const superseded =
        placement?.spec.clusters.some(({ name }) => name === cluster) &&
        compareRevisions(placement.metadata.resourceVersion, resourceVersion) > 0;
      if (superseded || !view.cluster(cluster) || this.#answersFor(key).isDone(cluster, uid)) {
        await hub.delete(refOf(removal), signal, { uid });
      }
    }
  }

  #answersFor(key: string): Answers {
    return {
      isDone: (cluster, id) => {
        const outcome = this.#members.get(cluster)?.outcomeOf(key);
        return outcome?.state === "Removed" && outcome.digest === id;
      },
      isAway: (name) => {
        const cluster = this.#context.view.cluster(name);
        return !cluster || isAway(cluster) || cluster.spec.suspended === true;
      },
    };
  }
}

/** Only somebody else's finalizer still holds it. */
const isFinished = ({ metadata }: Placement) =>
  metadata.deletionTimestamp !== undefined && !metadata.finalizers?.includes(PLACEMENT_FINALIZER);
