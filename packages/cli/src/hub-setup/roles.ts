import { GROUP, overridePolicies, placements, propagationPolicies } from "@skerry/api";
import type { Manifest } from "@skerry/kube";

const policies = [propagationPolicies.plural, overridePolicies.plural];

/** Whoever may edit a namespace may write its policies. Nobody is given the right to write a Placement. */
export const roles = [
  aggregatedRole("view", [...policies, placements.plural], ["get", "list", "watch"]),
  aggregatedRole("edit", policies, ["create", "update", "patch", "delete", "deletecollection"]),
];

function aggregatedRole(to: string, resources: string[], verbs: string[]): Manifest {
  return {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: `skerry:${to}`, labels: { [`rbac.authorization.k8s.io/aggregate-to-${to}`]: "true" } },
    rules: [{ apiGroups: [GROUP], resources, verbs }],
  };
}
