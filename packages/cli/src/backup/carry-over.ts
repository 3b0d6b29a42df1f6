import type { PlacementSpec } from "@skerry/api";
import { builtInTypes, contentHashOf } from "@skerry/interpret";
import type { KubeObject } from "@skerry/kube";
import { portable } from "./portable.ts";

/**
 * A decision as the next hub is to find it. Its hashes take in what this hub allocated: a Secret's
 * revision, a Service's address, the UID in a Job's labels. The next hub would read each as an edit
 * of the object, and let a policy's edit through that waits for one.
 */
export function carryOver(spec: PlacementSpec, source: KubeObject, epoch: number): PlacementSpec {
  const { inputs, content, run } = spec;
  const restored = { ...source, metadata: { ...source.metadata, labels: portable(source).metadata.labels } };
  const inputsOf = (object: KubeObject) => builtInTypes.read(object).inputs;
  return {
    ...spec,
    inputs: inputs === inputsOf(source) ? inputsOf(restored) : inputs,
    content: content === contentHashOf(source) ? undefined : content,
    // After a restore, nothing would tell the run of an earlier object from this one's.
    run: run?.epoch === epoch && run.uid !== source.metadata.uid ? undefined : run,
  };
}
