import { GROUP, hubs, isCrd, kindTravels } from "@skerry/api";
import {
  groupKindOf,
  groupOf,
  hasCode,
  type Kube,
  type KubeObject,
  listAt,
  messageOf,
  type Resource,
  UserError,
  valueAt,
} from "@skerry/kube";
import { inBatches } from "../batches.ts";

const API_SERVICES = { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService" };

export interface Store {
  readonly revision: string;
  /** The kinds that were listed. That an object of any other is absent means nothing. */
  readonly kinds: ReadonlySet<string>;
  readonly objects: readonly KubeObject[];
}

/** Why some of a group's objects are not in the store. */
export interface Failure {
  readonly group: string;
  readonly cause: string;
  readonly forbidden?: boolean;
}

/** Without these there is no hub to speak of. */
export const isEssential = (group: string): boolean => group === "" || group === GROUP;

/**
 * Every object that could be made again, as the hub held it at one moment. Lists from different
 * moments could show a Placement whose source has gone, and not yet say that its copies are to stay.
 */
export async function readStore(
  hub: Kube,
  skipped: readonly string[],
  signal: AbortSignal,
): Promise<Store & { readonly failures: readonly Failure[] }> {
  const { value: page } = await hub.pages(hubs, signal).next();
  const revision = page?.resourceVersion ?? "";
  const { resources, failed } = await hub.discovery.survey(signal);
  const failures: Failure[] = failed.map(({ group, error }) => ({
    group,
    cause: `the API ${group || "v1"} does not answer: ${messageOf(error)}`,
  }));

  // An aggregated API counts its revisions by itself.
  const aggregated = new Set(
    (await hub.list(API_SERVICES, signal))
      .filter((service) => valueAt(service, "spec", "service"))
      .map((service) => valueAt(service, "spec", "group")),
  );
  const kinds = new Set<string>();
  const lists = await inBatches(resources.filter(isStored), async ({ apiVersion, kind }) => {
    const [group, groupKind] = [groupOf(apiVersion), groupKindOf({ apiVersion, kind })];
    if (skipped.includes(group)) return [];
    try {
      const objects = await hub.list(
        { apiVersion, kind, ...(!aggregated.has(group) && { revision }) },
        signal,
      );
      kinds.add(groupKind);
      return objects;
    } catch (error) {
      signal.throwIfAborted();
      failures.push({
        group,
        cause: `${groupKind} cannot be listed: ${messageOf(error)}`,
        forbidden: hasCode(error, 403),
      });
      return [];
    }
  });

  const objects = lists.flat();
  for (const { group, groupKind } of objects.filter(isCrd).filter(mayHaveObjects).map(definedBy)) {
    if (kinds.has(groupKind) || failures.some((failure) => failure.group === group)) continue;
    failures.push({ group, cause: `the hub defines ${groupKind}, and does not serve it` });
  }
  return { revision, kinds, objects, failures: failures.filter(({ group }) => !skipped.includes(group)) };
}

export function errorFor({ group, cause, forbidden }: Failure): UserError {
  if (forbidden) return new UserError(cause, "Use a kubeconfig whose user may list every kind.");
  const skip = isEssential(group) ? "" : `, or do without its objects: --skip-groups ${group}`;
  return new UserError(cause, `Try again when the hub serves it${skip}.`);
}

export function definedBy(crd: KubeObject): { group: string; groupKind: string } {
  const group = String(valueAt(crd, "spec", "group"));
  return { group, groupKind: `${String(valueAt(crd, "spec", "names", "kind"))}.${group}` };
}

const isStored = (resource: Resource) =>
  ["list", "create"].every((verb) => resource.verbs.includes(verb)) &&
  (groupOf(resource.apiVersion) === GROUP || kindTravels(resource));

const mayHaveObjects = (crd: KubeObject) =>
  !crd.metadata.deletionTimestamp &&
  listAt(crd, "status", "conditions").some(
    (condition) => valueAt(condition, "type") === "Established" && valueAt(condition, "status") === "True",
  );
