import { isCrd, recordedRestore } from "@skerry/api";
import { previewAlone } from "@skerry/decide";
import { explanationOf } from "@skerry/explain";
import { keyOf, type KubeconfigChoice, refOf } from "@skerry/kube";
import { readHub } from "@skerry/runtime";
import { withHub } from "../hub.ts";
import { type Format, printDocument } from "../output.ts";
import { textOf } from "../preview/explanation-text.ts";
import { readPlacements, readRules } from "../preview/hub-state.ts";
import { objectNamed } from "../resource-names.ts";

export interface ExplainOptions extends KubeconfigChoice {
  readonly namespace?: string;
  readonly output?: Format;
}

/** Says which policy won, why each member was chosen or refused, and what holds the object up. */
export function explain(what: string, options: ExplainOptions, signal: AbortSignal): Promise<void> {
  return withHub(options, async (hub, ownNamespace) => {
    const restored = recordedRestore(await readHub(hub, signal));
    const source = await objectNamed(hub, what, options.namespace ?? ownNamespace, signal);
    const scope = [source.metadata.namespace ?? ""];
    const [rules, placed] = await Promise.all([
      readRules(hub, scope, signal),
      // What a CRD follows may be in any namespace.
      readPlacements(hub, isCrd(source) ? undefined : scope, signal),
    ]);
    const placement = placed.get(keyOf(refOf(source)));

    for (const { decision } of await previewAlone(
      [{ source, previous: placement?.spec, asOfNow: true }],
      { ...rules, placed },
      signal,
    )) {
      const explanation = explanationOf({ source, placement, decision, restored, ...rules, placed });
      if (options.output) printDocument(explanation, options.output);
      else console.log(textOf(explanation));
    }
  });
}
