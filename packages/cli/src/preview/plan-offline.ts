import { type Placement, sourceRefOf, travels } from "@skerry/api";
import { describe, keyOf, refOf, UserError } from "@skerry/kube";
import { warn } from "../output.ts";
import type { Proposal } from "./proposal.ts";
import { type Outcome, outcomesOf } from "./outcome.ts";
import { previewWith } from "./run-preview.ts";

/** The members are the Clusters among the files, and what runs is the Placements. */
export async function planOffline(proposal: Proposal, signal: AbortSignal): Promise<Outcome[]> {
  if (proposal.fleet.length === 0) {
    throw new UserError(
      "there is no Cluster among the files",
      "Add the output of `skerry get clusters -o yaml`, or leave out --offline.",
    );
  }
  const running = new Map<string, Placement>();
  for (const placement of proposal.placements) {
    const ref = sourceRefOf(placement);
    const other = running.get(keyOf(ref))?.metadata.name;
    if (other)
      throw new UserError(
        `the Placements ${other} and ${placement.metadata.name} are both for ${describe(ref)}`,
        "Leave one of them out.",
      );
    running.set(keyOf(ref), placement);
  }

  const subjects = proposal.sources
    .filter(travels)
    .map((source) => ({ source, previous: running.get(keyOf(refOf(source)))?.spec }));
  for (const { source } of subjects) running.delete(keyOf(refOf(source)));
  const [first, ...others] = running.values();
  if (first) {
    const more = others.length > 0 ? `, and ${others.length} more like it` : "";
    warn(
      `left out ${describe(sourceRefOf(first))}, which has a Placement among the files and is not there itself${more}`,
    );
  }
  return outcomesOf(await previewWith(subjects, proposal, [], signal), proposal, proposal);
}
