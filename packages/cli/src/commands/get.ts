import { clusters, GROUP, placements } from "@skerry/api";
import {
  groupKindOf,
  groupOf,
  hasCode,
  type Kube,
  type KubeconfigChoice,
  type Resource,
  UserError,
} from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import type { Source } from "../get/feeds.ts";
import { show, type Wish } from "../get/show.ts";
import { withHub } from "../hub.ts";
import { kindIn } from "../members/find-kind.ts";
import { type Purpose, withMembers } from "../members/reach.ts";
import { findResource, resourceNamed, splitName } from "../resource-names.ts";
import { withOutput } from "../standard-output.ts";

export interface GetOptions extends KubeconfigChoice, Pick<Wish, "selector" | "watch" | "output"> {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
  readonly member?: string;
  readonly hub?: boolean;
}

/** Shows Skerry's kinds from the hub, and the others from the members. With no kind: the members and every Placement. */
export function get(
  what: string | undefined,
  named: string | undefined,
  options: GetOptions,
  interrupt: AbortSignal,
) {
  if (what?.includes("/") && named !== undefined)
    throw new UserError(`${what} ${named} names two objects`, "Name one, or choose several with -l.");
  const { kind: word, name } = what?.includes("/") ? splitName(what) : { kind: what, name: named };

  return withOutput({ endless: options.watch }, interrupt, (write, signal) =>
    withHub(options, async (hub, ownNamespace, user) => {
      const everywhere = options.allNamespaces || (word === undefined && !options.namespace);
      const namespace = everywhere ? undefined : (options.namespace ?? ownNamespace);
      const wish = { ...options, word, name, namespace };
      const fromHub = (resources: readonly Resource[]) => {
        if (options.member !== undefined)
          throw new UserError(
            `${word ?? "the overview"} can be read only from the hub`,
            "Leave out --member.",
          );
        const sourceOf = (resource: Resource): Source => ({
          kube: Promise.resolve(hub),
          find: async () => resource,
        });
        return show(resources.map(sourceOf), wish, write, signal);
      };

      const seesFleet = await mayReadHub(hub, signal);
      if (word === undefined) {
        const kinds = seesFleet ? [clusters, placements] : [placements];
        return fromHub(await Promise.all(kinds.map((kind) => hub.discovery.resolve(kind, signal))));
      }
      if (options.hub) return fromHub([await resourceNamed(hub, word, signal)]);
      const onHub = await findResource(hub, word, signal);
      if (onHub && groupOf(onHub.apiVersion) === GROUP) return fromHub([onHub]);
      if (onHub && groupKindOf(onHub) === "Secret") {
        if (options.member === undefined)
          console.error("These are the hub's Secrets. Skerry shows no member's.");
        return fromHub([onHub]);
      }

      const request = { hub, user, purposes: purposesOf(word, onHub, namespace), only: options.member };
      return withMembers(request, signal, ({ members }) => {
        const find = (kube: Kube) => kindIn(kube, word, onHub, signal);
        return show(
          members.map(({ name: member, kube }) => ({ member, kube, find })),
          wish,
          write,
          signal,
        );
      });
    }),
  );
}

/** Throws if the cluster is no hub. A user of one namespace may read neither the Hub nor the Clusters. */
const mayReadHub = (hub: Kube, signal: AbortSignal) =>
  readHub(hub, signal).then(
    () => true,
    (error: unknown) => {
      if (hasCode(error, 403)) return false;
      throw error;
    },
  );

/** What a word means that only members know cannot be asked before their names are known, so it is guessed at. */
function purposesOf(word: string, onHub: Resource | undefined, namespace: string | undefined): Purpose[] {
  if (onHub)
    return [
      {
        group: groupOf(onHub.apiVersion),
        resource: onHub.plural,
        namespace: onHub.namespaced ? namespace : undefined,
      },
    ];
  const [resource = "", ...group] = word.toLowerCase().split(".");
  return [
    { group: group.join("."), resource, namespace },
    { group: "", resource: "pods", namespace },
  ];
}
