import { type KubeconfigChoice, UserError } from "@skerry/kube";
import { readAllowList, readHub } from "@skerry/runtime";
import { withHub } from "../hub.ts";
import { readManifests } from "../manifests/read.ts";
import { type Format, printDocument, printLines } from "../output.ts";
import type { Outcome } from "../preview/outcome.ts";
import { planApproval, planLive } from "../preview/plan-live.ts";
import { planOffline } from "../preview/plan-offline.ts";
import { proposalOf } from "../preview/proposal.ts";
import { documentOf, linesOf } from "../preview/report.ts";

export interface PlanOptions extends KubeconfigChoice {
  readonly filename?: readonly string[];
  readonly offline?: boolean;
  readonly namespace?: string;
  readonly output?: Format;
  readonly allowUrls?: string;
}

/** Shows what applying files would do, or with none, what `skerry approve` would. It only ever reads. */
export async function plan(options: PlanOptions, signal: AbortSignal): Promise<void> {
  const outcomes = await outcomesOf(options, signal);
  if (options.output) printDocument(documentOf(outcomes), options.output);
  else if (options.filename || outcomes.length > 0) printLines(linesOf(outcomes));
  else console.log("No withdrawal awaits approval. Name files with -f to preview them.");
}

async function outcomesOf(options: PlanOptions, signal: AbortSignal): Promise<Outcome[]> {
  const { filename, offline, namespace } = options;
  const documents = filename && (await readManifests(filename, signal));
  if (offline) {
    if (!documents) throw new UserError("--offline has no files to read", "Name them with -f.");
    return planOffline(proposalOf(documents, namespace ?? "default", []), signal);
  }
  const allowUrls = readAllowList(options.allowUrls, process.env);
  return withHub(options, async (hub, ownNamespace) => {
    if (!documents) return planApproval(hub, allowUrls, signal);
    await readHub(hub, signal);
    const { resources } = await hub.discovery.survey(signal);
    return planLive(hub, proposalOf(documents, namespace ?? ownNamespace, resources), allowUrls, signal);
  });
}
