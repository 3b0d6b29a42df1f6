import {
  bind,
  holdsData,
  isNamespace,
  type Placement,
  type RemovalAction,
  WITHDRAWAL_REQUEST,
} from "@skerry/api";
import { previewAlone } from "@skerry/decide";
import { describe, keyOf, type KubeconfigChoice, type KubeObject, refOf, UserError } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import { withHub } from "../hub.ts";
import { printLines } from "../output.ts";
import { readPlacements, readRules, type Rules, withSources } from "../preview/hub-state.ts";
import { leaveRequests } from "../request.ts";
import { objectNamed } from "../resource-names.ts";

export interface WithdrawOptions extends KubeconfigChoice {
  readonly namespace?: string;
  readonly all?: boolean;
  readonly release?: boolean;
  readonly deleteData?: boolean;
}

/** Removes the copies of objects that no policy binds. The objects stay on the hub. */
export function withdraw(
  names: readonly string[],
  options: WithdrawOptions,
  signal: AbortSignal,
): Promise<void> {
  if (names.length > 0 === (options.all ?? false)) {
    throw new UserError(
      "withdraw takes names or --all",
      "Name objects as KIND/NAME, or give --all for the namespace's unbound objects.",
    );
  }
  const action: RemovalAction = options.release ? "Release" : "Delete";

  return withHub(options, async (hub, ownNamespace) => {
    await readHub(hub, signal);
    const namespace = options.namespace ?? ownNamespace;
    const named = await Promise.all(names.map((name) => objectNamed(hub, name, namespace, signal)));
    const scope = named.some(({ metadata }) => !metadata.namespace) ? undefined : [namespace];
    const [rules, placed] = await Promise.all([
      readRules(hub, scope, signal),
      readPlacements(hub, scope, signal),
    ]);

    const candidates = options.all
      ? (await withSources(hub, [...placed.values()], scope, signal)).filter(
          ({ source }) => !isBound(source, rules),
        )
      : named.map((source) => checked(source, placed.get(keyOf(refOf(source))), rules));
    const isSpared = ({ source }: { source: KubeObject }) =>
      action === "Delete" && !options.deleteData && holdsData(source);
    const spared = candidates.filter(isSpared).map(({ source }) => describe(refOf(source)));
    if (!options.all && spared[0]) {
      throw new UserError(
        `deleting the copies of ${spared[0]} would delete data`,
        "Add --release to leave them in the members, or --delete-data.",
      );
    }

    const subjects = candidates
      .filter((candidate) => !isSpared(candidate))
      .map((subject) => ({ ...subject, withdraw: action }));
    const reports = (await previewAlone(subjects, { ...rules, placed }, signal)).map(
      ({ source, placement, decision }) => {
        const staying = decision.spec?.clusters.map(({ name }) => name) ?? [];
        const leaving = placement.spec.clusters
          .map(({ name }) => name)
          .filter((name) => !staying.includes(name));
        const why = decision.spec?.frozen?.message ?? "something there depends on it";
        return { what: describe(refOf(source)), placement, staying, leaving, why };
      },
    );
    await leaveRequests(
      hub,
      reports.map(({ placement }) => placement),
      () => ({ [WITHDRAWAL_REQUEST]: action }),
      signal,
    );

    const fate = action === "Delete" ? "will be deleted from" : "will be left running, unmarked, in";
    const lines = [
      ...reports.flatMap(({ what, staying, leaving, why }) => [
        ...(leaving.length > 0 ? [`${what} ${fate} ${leaving.join(", ")}`] : []),
        ...(staying.length > 0 ? [`${what} stays in ${staying.join(", ")}: ${why}`] : []),
      ]),
      ...spared.map((what) => `${what} stays, since it holds data: --delete-data would delete it`),
    ];
    printLines(lines.length > 0 ? lines : ["There are no copies to withdraw."]);
  });
}

const isBound = (source: KubeObject, { policies }: Rules) => bind(source, policies).kind === "bound";

function checked(source: KubeObject, placement: Placement | undefined, { policies }: Rules) {
  const what = describe(refOf(source));
  if (isNamespace(source))
    throw new UserError(`${what} goes to every member`, "Delete it on the hub to remove it.");
  const binding = bind(source, policies);
  if (binding.kind === "bound") {
    throw new UserError(
      `${describe(refOf(binding.policy))} selects ${what}, and would send it again`,
      "Change the policy first, or delete the object.",
    );
  }
  if (!placement)
    throw new UserError(
      `${what} has no Placement, so Skerry knows of no copies`,
      "`skerry explain` says why.",
    );
  return { source, placement, previous: placement.spec };
}
