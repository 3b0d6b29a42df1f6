import { API_VERSION } from "@skerry/api";
import type { Manifest } from "@skerry/kube";

export const namespace = (name: string): Manifest => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name },
});

export function deployment(inNamespace: string, name: string, replicas: number, image = "app:1"): Manifest {
  const labels = { app: name };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { namespace: inNamespace, name, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "app", image }] } },
    },
  };
}

export function configMap(inNamespace: string, name: string, data: Record<string, string> = {}): Manifest {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { namespace: inNamespace, name }, data };
}

/** Selects everything, unless the spec says otherwise. */
export function policy(inNamespace: string, spec: object = {}, name = "all"): Manifest {
  return {
    apiVersion: API_VERSION,
    kind: "PropagationPolicy",
    metadata: { namespace: inNamespace, name },
    spec: { resourceSelectors: [{}], ...spec },
  };
}

export function secret(inNamespace: string, name: string, password: string): Manifest {
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { namespace: inNamespace, name },
    stringData: { password },
  };
}

/** The spec of a policy that allows only these members. */
export const only = (...names: string[]) => ({ clusters: names.map((name) => ({ name })) });

/** A CRD that takes any content. */
export function customKind(group: string, kind: string): Manifest {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  };
}

export function clusterPolicy(name: string, resourceSelectors: object[], spec: object = {}): Manifest {
  const kind = "ClusterPropagationPolicy";
  return { apiVersion: API_VERSION, kind, metadata: { name }, spec: { resourceSelectors, ...spec } };
}

/** An admission policy that refuses core objects of one name, and its binding. The message is CEL. */
export function refusalOf(resource: string, name: string, message: string, minor = 30): Manifest[] {
  const admission = (kind: string, spec: object) => ({
    apiVersion: `admissionregistration.k8s.io/${minor < 30 ? "v1beta1" : "v1"}`,
    kind,
    metadata: { name },
    spec,
  });
  const rule = { apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: [resource] };
  return [
    admission("ValidatingAdmissionPolicy", {
      matchConstraints: { resourceRules: [rule] },
      validations: [{ expression: `object.metadata.name != '${name}'`, messageExpression: message }],
    }),
    admission("ValidatingAdmissionPolicyBinding", { policyName: name, validationActions: ["Deny"] }),
  ];
}

/** The spec of a policy that divides by these weights. */
export const weighted = (weights: Record<string, number>) => ({
  mode: "Divide",
  clusters: Object.entries(weights).map(([name, weight]) => ({ name, weight })),
});

/** In equal parts, whatever room the lab's members have. */
export const EVENLY = weighted({ "member-1": 1, "member-2": 1, "member-3": 1 });

/** A Deployment whose pods each ask for this much CPU. */
export function hungry(
  inNamespace: string,
  name: string,
  replicas: number,
  cpu: string,
  pod: object = {},
): Manifest {
  const labels = { app: name };
  const containers = [{ name: "app", image: "app:1", resources: { requests: { cpu } } }];
  const template = { metadata: { labels }, spec: { containers, ...pod } };
  return {
    ...deployment(inNamespace, name, replicas),
    spec: { replicas, selector: { matchLabels: labels }, template },
  };
}

/** Any kind, with whatever else it holds. */
export const objectIn =
  (inNamespace: string | undefined) =>
  (
    apiVersion: string,
    kind: string,
    name: string,
    content: object = {},
    metadata: object = {},
  ): Manifest => ({
    apiVersion,
    kind,
    metadata: { namespace: inNamespace, name, ...metadata },
    ...content,
  });

export function overridePolicy(
  inNamespace: string,
  selector: object,
  rules: object[],
  name = "all",
): Manifest {
  return objectIn(inNamespace)(API_VERSION, "OverridePolicy", name, {
    spec: { resourceSelectors: [selector], rules },
  });
}

export function claim(inNamespace: string, name: string): Manifest {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return objectIn(inNamespace)("v1", "PersistentVolumeClaim", name, { spec });
}
