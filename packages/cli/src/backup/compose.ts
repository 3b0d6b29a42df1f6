import {
  BACKUP_MARK,
  hashedName,
  type Hub,
  hubs,
  isCrd,
  namespaceKey,
  PendingRemoval,
  pendingRemovals,
  Placement,
  sourceRefOf,
  takesBackupMark,
  versionOf,
} from "@skerry/api";
import {
  groupKindOf,
  keyOf,
  type KubeObject,
  listAt,
  type Manifest,
  type Ref,
  refOf,
  valueAt,
} from "@skerry/kube";
import { fateOf, withdrawAll } from "@skerry/decide";
import { belongsInBackup } from "./belongs.ts";
import { boundRemovals } from "./bound-removals.ts";
import { carryOver } from "./carry-over.ts";
import { BACKUP_CONTENTS, contentsOf, encodeContents } from "./contents.ts";
import { isA, isPlacement } from "./kinds.ts";
import { withManagers } from "./managers.ts";
import { inRestoreOrder } from "./order.ts";
import { portable } from "./portable.ts";
import { definedBy, type Store } from "./read-store.ts";

export interface Backup {
  readonly manifests: readonly Manifest[];
  /** Objects that are being deleted, and whose copies have not been ordered to go. */
  readonly stranded: readonly Ref[];
}

type Removal = PendingRemoval["spec"];

/**
 * What to give an empty hub. An object cannot be made in the middle of its deletion, so it is left out,
 * and what its Placement would still have ordered of the members becomes PendingRemovals.
 */
export function composeBackup(store: Store, { id, epoch }: Pick<Hub["spec"], "id" | "epoch">): Backup {
  const crds = new Map(store.objects.filter(isCrd).map((crd) => [definedBy(crd).groupKind, crd]));
  const byKey = new Map(store.objects.map((object) => [keyOf(refOf(object)), object]));
  const namespaceOf = ({ metadata }: KubeObject) => byKey.get(namespaceKey(metadata.namespace ?? ""));
  const isGoing = (object: KubeObject | undefined) => object?.metadata.deletionTimestamp !== undefined;
  const isDoomed = (object: KubeObject) =>
    [object, namespaceOf(object), crds.get(groupKindOf(object))].some(isGoing);

  const kept = store.objects.filter(
    (object) => !isPlacement(object) && !isDoomed(object) && belongsInBackup(object),
  );
  const known = versionOf(epoch, store.revision);
  const owed: Removal[] = [];
  const stranded: Ref[] = [];

  for (const object of store.objects.filter(isPlacement)) {
    const placement = Placement.parse(object);
    const resource = sourceRefOf(placement);
    const source = byKey.get(keyOf(resource));
    const fate = fateOf(
      placement,
      source
        ? { kind: "present", source, namespaceIsGoing: isGoing(namespaceOf(source)) }
        : { kind: store.kinds.has(groupKindOf(resource)) ? "gone" : "unserved" },
    );
    // A Placement that was deleted under a living source hands its decision on to the next.
    if (source ? !isDoomed(source) : fate.kind === "freeze" && !isDoomed(object)) {
      kept.push(source ? { ...object, spec: carryOver(placement.spec, source, epoch) } : object);
      continue;
    }
    const ending = fate.kind === "terminate" ? "Delete" : fate.kind === "withdraw" ? fate.action : undefined;
    const { clusters, withdrawals = [] } = ending ? withdrawAll(placement.spec, ending, "") : placement.spec;
    owed.push(
      ...withdrawals.map(({ cluster, action, cause, notAfter = known }) => ({
        cluster,
        resource,
        action,
        cause,
        notAfter,
      })),
    );
    if (clusters.length > 0) stranded.push(resource);
  }

  const manifests = [
    ...kept.map((object) =>
      withManagers(
        portable(boundRemovals(object, known), {
          keepStatus: ownsStatus(object, crds.get(groupKindOf(object))),
        }),
        object,
      ),
    ),
    ...removalsFor(owed, kept),
  ];
  const contents = encodeContents(contentsOf(manifests));
  const marked = manifests.map((manifest) => {
    if (!takesBackupMark(manifest)) return manifest;
    const marks = { [BACKUP_MARK]: id, ...(isA(manifest, hubs) && { [BACKUP_CONTENTS]: contents }) };
    const { metadata } = manifest;
    return { ...manifest, metadata: { ...metadata, annotations: { ...metadata.annotations, ...marks } } };
  });
  return { manifests: inRestoreOrder(marked), stranded };
}

/** Without the subresource, a custom object's `status` is a field like any other. */
function ownsStatus({ apiVersion }: KubeObject, crd: KubeObject | undefined): boolean {
  return listAt(crd, "spec", "versions").some(
    (version) =>
      valueAt(version, "name") === apiVersion.split("/")[1] && !valueAt(version, "subresources", "status"),
  );
}

/** The scheduler records what is owed before it lets a Placement go, so some may be there already. */
function removalsFor(owed: readonly Removal[], kept: readonly KubeObject[]): Manifest[] {
  const identityOf = ({ cluster, resource }: Removal) => `${cluster} ${keyOf(resource)}`;
  const recorded = new Set(
    kept
      .filter((object) => isA(object, pendingRemovals))
      .map((object) => identityOf(PendingRemoval.parse(object).spec)),
  );
  const { apiVersion, kind } = pendingRemovals;
  // A Placement and its stand-in owe the same.
  return [...new Map(owed.map((spec) => [identityOf(spec), spec])).values()]
    .filter((spec) => !recorded.has(identityOf(spec)))
    .map((spec) => {
      const name = hashedName(
        `${spec.cluster}-${spec.resource.name}-${spec.resource.kind}`,
        identityOf(spec),
      );
      return { apiVersion, kind, metadata: { name }, spec };
    });
}
