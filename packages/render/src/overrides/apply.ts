/**
 * Applies overrides for one member. Each overrider is a step, and the guards judge each step by its
 * result, so they need not know how it got there. Everything below this file reports by throwing.
 */
import { type AppliedOverride, isSecret, type OverrideRule } from "@skerry/api";
import { type Manifest, matchesLabels, messageOf, without } from "@skerry/kube";
import { checkConfined } from "./confinement.ts";
import { editContainers, withEnv, withImage, withWords } from "./containers.ts";
import { patchField } from "./field-patch.ts";
import { checkIntact } from "./integrity.ts";
import { patched } from "./json-patch.ts";
import { isClusterScoped } from "./select.ts";
import { MIB, sizeOf } from "./size.ts";
import { type Member, substitute } from "./variables.ts";

export interface OverrideTarget {
  readonly cluster: Member;
  /** Undefined for a kind that runs no pods. */
  readonly podSpecPath: readonly string[] | undefined;
}

export type Overridden =
  | { readonly kind: "rendered"; readonly manifest: Manifest }
  | { readonly kind: "failed"; readonly message: string };

interface Step {
  readonly field: string;
  /** What it costs, in passes over the object. */
  readonly passes?: number;
  run(manifest: Manifest): unknown;
}

/** Rendering is synchronous, so this bounds how long one namespace's rules can keep the others waiting. */
const MAX_WORK = 64 * MIB;
const FIELD_PATCH_PASSES = 8;
/** A message quotes keys, which may be of any length, and ends up in a status. */
const MAX_CAUSE = 600;

export function applyOverrides(
  manifest: Manifest,
  overrides: readonly AppliedOverride[],
  target: OverrideTarget,
): Overridden {
  // No step sees a Secret's content, so nothing about the outcome can depend on it.
  const { apiVersion, kind, metadata } = manifest;
  const start = isSecret(manifest) ? { apiVersion, kind, metadata } : manifest;
  let current = start;
  let work = 0;

  for (const override of overrides) {
    for (const [index, rule] of override.rules.entries()) {
      if (!isFor(rule, target.cluster)) continue;
      for (const step of stepsOf(rule, target)) {
        try {
          const result = step.run(current);
          work += sizeOf(result) * (step.passes ?? 1);
          if (work > MAX_WORK) throw new Error("too many overriders for an object of this size; merge rules");
          const next = checkIntact(current, result);
          if (!isClusterScoped(override)) checkConfined(current, next);
          current = next;
        } catch (error) {
          const where = `${override.kind} ${override.name}: rules[${index}].${step.field}`;
          return { kind: "failed", message: `${where}: ${messageOf(error).slice(0, MAX_CAUSE)}` };
        }
      }
    }
  }
  if (current === start) return { kind: "rendered", manifest };
  return { kind: "rendered", manifest: isSecret(manifest) ? { ...manifest, ...current } : current };
}

const isFor = ({ clusters, clusterSelector }: OverrideRule, { name, labels }: Member) =>
  (clusters?.includes(name) ?? true) && matchesLabels(clusterSelector, labels);

function* stepsOf(rule: OverrideRule, { cluster, podSpecPath }: OverrideTarget): Generator<Step> {
  const filled = <T>(value: T) => substitute(value, cluster);

  function* inContainers<Edits extends { readonly containers?: readonly string[] | undefined }>(
    field: "image" | "command" | "args" | "env",
    edits: Edits | undefined,
    edit: (container: Record<string, unknown>, edits: Edits) => Record<string, unknown>,
  ): Generator<Step> {
    if (!edits || !podSpecPath) return;
    // An init container runs another program, for which a command or an argument is seldom meant.
    const init = field === "env" || (field === "image" && !rule.image?.skipInitContainers);
    const run = (manifest: Manifest) => {
      let ready: Edits | undefined;
      const choice = { podSpecPath, names: filled(edits.containers), init };
      return editContainers(manifest, choice, (container) => edit(container, (ready ??= filled(edits))));
    };
    yield { field, run };
  }

  yield* inContainers("image", rule.image, withImage);
  for (const field of ["command", "args"] as const) {
    yield* inContainers(field, rule[field], (container, edits) => withWords(container, field, edits));
  }
  yield* inContainers("env", rule.env, withEnv);

  for (const field of ["labels", "annotations"] as const) {
    const edits = rule[field];
    if (edits) yield { field, run: (manifest) => withMap(manifest, field, filled(edits)) };
  }

  const { jsonPatch, fieldPatch = [] } = rule;
  if (jsonPatch)
    yield { field: "jsonPatch", run: (manifest) => patched(patchable(manifest), filled(jsonPatch)) };
  for (const [index, entry] of fieldPatch.entries()) {
    const run = (manifest: Manifest) => patchField(patchable(manifest), filled(entry));
    yield { field: `fieldPatch[${index}]`, passes: FIELD_PATCH_PASSES, run };
  }
}

function withMap(
  manifest: Manifest,
  field: "labels" | "annotations",
  { set = {}, remove = [], onlyExisting }: NonNullable<OverrideRule["labels"]>,
): Manifest {
  const old = manifest.metadata[field] ?? {};
  const skipped = onlyExisting ? Object.keys(set).filter((key) => !Object.hasOwn(old, key)) : [];
  const map = { ...without(old, ...remove), ...without(set, ...skipped) };
  return { ...manifest, metadata: { ...manifest.metadata, [field]: map } };
}

function patchable(manifest: Manifest): Manifest {
  if (!isSecret(manifest)) return manifest;
  throw new Error(
    "a Secret cannot be patched, since a policy is not secret and a patch could read the data; make one Secret for each member, and override the name that the pod uses",
  );
}
