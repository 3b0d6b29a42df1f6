import { REBALANCE_REQUEST, timestampOf } from "@skerry/api";
import { runsPods } from "@skerry/interpret";
import { countOf, describe, keyOf, type Kind, type KubeconfigChoice, refOf, UserError } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import { reasonNotToRebalance, previewAlone } from "@skerry/decide";
import { withHub } from "../hub.ts";
import { printLines } from "../output.ts";
import { readPlacements, readRules, withSources } from "../preview/hub-state.ts";
import { leaveRequests } from "../request.ts";
import { objectNamed } from "../resource-names.ts";

export interface RebalanceOptions extends KubeconfigChoice {
  readonly namespace?: string;
}

/** Asks for a fresh division of the named workloads, or of all in a namespace or in the fleet. */
export function rebalance(
  names: readonly string[],
  options: RebalanceOptions,
  signal: AbortSignal,
): Promise<void> {
  return withHub(options, async (hub, ownNamespace) => {
    await readHub(hub, signal);
    const namespace = options.namespace ?? (names.length > 0 ? ownNamespace : undefined);
    const scope = namespace === undefined ? undefined : [namespace];
    const [rules, placed] = await Promise.all([
      readRules(hub, scope, signal),
      readPlacements(hub, scope, signal),
    ]);
    const isWorkload = (kind: Kind) => runsPods(rules.types.of(kind));

    const named = await Promise.all(names.map((name) => objectNamed(hub, name, namespace ?? "", signal)));
    const placementOf = (source: (typeof named)[number]) => {
      const placement = isWorkload(source) ? placed.get(keyOf(refOf(source))) : undefined;
      if (placement) return placement;
      throw new UserError(
        `${describe(refOf(source))} is not a workload that is placed`,
        "`skerry explain` says why.",
      );
    };
    const chosen =
      names.length > 0
        ? named.map(placementOf)
        : [...placed.values()].filter(({ spec }) => isWorkload(spec.resource));

    const outcomes = await previewAlone(
      await withSources(hub, chosen, scope, signal),
      { ...rules, placed },
      signal,
    );
    const judged = outcomes.map((outcome) => ({
      ...outcome,
      why: outcome.placement.spec.frozen?.message ?? reasonNotToRebalance(outcome.decision),
    }));
    const movable = judged.filter(({ why }) => !why).map(({ placement }) => placement);
    await leaveRequests(hub, movable, () => ({ [REBALANCE_REQUEST]: timestampOf(new Date()) }), signal);
    printLines([
      `${countOf(movable.length, "workload")} will be placed afresh. Replicas leave as their replacements become ready.`,
      ...judged
        .filter(({ why }) => why)
        .map(({ source, why }) => `${describe(refOf(source))} is left as it is: ${why}`),
    ]);
  });
}
