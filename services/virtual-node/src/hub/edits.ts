/** Tells an edit of what an account may do from what the API server fills in. */
import { type KubeObject, listAt, type Manifest, recordAt, sameJson } from "@skerry/kube";

/** The defaults of admissionregistration.k8s.io/v1. A binding without `matchResources` gets none. */
function defaultedSpecOf(object: Manifest): object {
  const spec = recordAt(object, "spec");
  if (object.kind !== "ValidatingAdmissionPolicy") return spec;
  const constraints = recordAt(spec, "matchConstraints");
  return {
    failurePolicy: "Fail",
    ...spec,
    matchConstraints: {
      matchPolicy: "Equivalent",
      namespaceSelector: {},
      objectSelector: {},
      ...constraints,
      resourceRules: listAt(constraints, "resourceRules").map((rule) => ({ scope: "*", ...recordAt(rule) })),
    },
  };
}

/** The fields that give or limit rights. Each is named though it be absent, so that a reversal takes it away. */
const powersOf = (object: Manifest) =>
  Object.fromEntries(
    ["spec", "rules", "aggregationRule", "roleRef", "subjects"].map((field) => [field, object[field]]),
  );

const defaultedPowersOf = (object: Manifest) => ({ ...powersOf(object), spec: defaultedSpecOf(object) });

/**
 * What is to replace each stored object whose powers are not the wanted ones. An apply would not do: it leaves what
 * another has added, and one more selector switches a policy off, as an aggregation rule fills a role.
 */
export function reversalsOf(wanted: readonly Manifest[], stored: readonly KubeObject[]): KubeObject[] {
  return stored.flatMap((object) => {
    const manifest = wanted.find(
      ({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name,
    );
    return manifest && !sameJson(defaultedPowersOf(manifest), defaultedPowersOf(object))
      ? [{ ...object, ...powersOf(manifest) }]
      : [];
  });
}
