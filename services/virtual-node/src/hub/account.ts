/**
 * A host's account in a member that lends to it. The host keeps its token, so the member's own API server confines it:
 * it reads no Secret, and enters no pod, but in the namespaces that it has bound itself to, and those are never the system's.
 */
import {
  BORROWER,
  GROUP,
  HOST_ACCESS,
  type HostAccess,
  RBAC,
  SYSTEM_NAMESPACE,
  SYSTEM_NAMESPACES,
  TENANT_LABEL,
  type VirtualNodeSetSpec,
} from "@skerry/api";
import {
  KindNotServed,
  type Kube,
  type KubeObject,
  type Manifest,
  manifestAt,
  type Ref,
  refOf,
} from "@skerry/kube";
import { tokenOf, tokenSecretOf } from "@skerry/runtime";
import { ACCOUNTS, ADMISSION, borrowerName, namespaceRoleName } from "../marks.ts";
import { BASELINE_CAPABILITIES, VOLUME_FIELDS } from "../pods/refusal.ts";
import { reversalsOf } from "./edits.ts";

/** The most that any of the host's sets asks of one member. */
export interface Terms {
  readonly allow: readonly HostAccess[];
  /** Undefined: any but the system's. */
  readonly namespaces: readonly string[] | undefined;
  readonly sharesVolumes: boolean;
}

export const termsOf = (specs: readonly VirtualNodeSetSpec[]): Terms => ({
  allow: HOST_ACCESS.filter((access) => specs.some(({ allow }) => allow?.includes(access))),
  namespaces: specs.every(({ namespaces }) => namespaces)
    ? [...new Set(specs.flatMap(({ namespaces }) => namespaces ?? []))].toSorted()
    : undefined,
  sharesVolumes: specs.some(({ storageClasses }) =>
    storageClasses?.some(({ provisionIn }) => provisionIn === "Host"),
  ),
});

const accountOf = (id: string): Ref => ({ ...ACCOUNTS, namespace: SYSTEM_NAMESPACE, name: borrowerName(id) });
const rule = (verbs: string[], resources: string[], group = "") => ({ apiGroups: [group], resources, verbs });
const READ = ["get", "list", "watch"];
const WRITE = ["create", "update", "patch", "delete"];

/** What `refusalOf` checks in the host, for a host that does not. */
const HOST_ACCESS_RULES: Readonly<Record<HostAccess, string>> = {
  HostNamespaces: `!['hostNetwork', 'hostPID', 'hostIPC'].exists(k, object.spec[?k].orValue(false)) &&
    variables.containers.all(c, c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0))`,
  HostPaths: "object.spec.?volumes.orValue([]).all(v, !has(v.hostPath))",
  InlineVolumes: `object.spec.?volumes.orValue([]).all(v, v.all(field, field in ${JSON.stringify(VOLUME_FIELDS)}))`,
  Privileged: `!object.spec.?securityContext.?windowsOptions.?hostProcess.orValue(false) &&
    variables.containers.all(c, !c.?securityContext.?windowsOptions.?hostProcess.orValue(false) &&
    !c.?securityContext.?privileged.orValue(false) &&
    c.?securityContext.?capabilities.?add.orValue([]).all(a, a in ${JSON.stringify(BASELINE_CAPABILITIES)}))`,
};

export function confinementOf(id: string, { allow, namespaces }: Terms) {
  const user = `system:serviceaccount:${SYSTEM_NAMESPACE}:${borrowerName(id)}`;
  const check = (expression: string, message: string) => ({ expression, message, reason: "Forbidden" });
  return {
    matchConstraints: {
      resourceRules: [
        {
          apiGroups: ["", RBAC],
          apiVersions: ["v1"],
          operations: ["CREATE", "UPDATE", "DELETE"],
          resources: [
            "namespaces",
            "rolebindings",
            "serviceaccounts",
            "configmaps",
            "secrets",
            "persistentvolumeclaims",
            "persistentvolumes",
            "pods",
            "pods/status",
            "pods/resize",
            "pods/ephemeralcontainers",
          ],
        },
      ],
    },
    matchConditions: [{ name: "borrower", expression: `request.userInfo.username == '${user}'` }],
    variables: [
      { name: "kind", expression: "request.kind.kind" },
      {
        name: "where",
        expression: "variables.kind == 'Namespace' ? object.metadata.name : request.?namespace.orValue('')",
      },
      {
        name: "containers",
        expression:
          "object.spec.containers + object.spec.?initContainers.orValue([]) + object.spec.?ephemeralContainers.orValue([])",
      },
      {
        name: "runs",
        expression:
          "variables.kind == 'Pod' && (request.operation == 'CREATE' || request.?subResource.orValue('') == 'ephemeralcontainers')",
      },
    ],
    validations: [
      check(
        `[object, oldObject].all(o, o == null || o.metadata.?labels[?'${BORROWER}'].orValue('') == '${id}')`,
        "a borrower may write only its own objects",
      ),
      // What it made before a namespace was taken off the list can still be removed.
      check(
        `request.operation != 'CREATE' || variables.kind == 'PersistentVolume' || !(variables.where in ${JSON.stringify([...SYSTEM_NAMESPACES])})${
          namespaces ? ` && variables.where in ${JSON.stringify(namespaces)}` : ""
        }`,
        "this namespace is not lent",
      ),
      check(
        `request.operation != 'CREATE' || namespaceObject == null || !has(namespaceObject.metadata.labels) || !('${TENANT_LABEL}' in namespaceObject.metadata.labels)`,
        "this namespace holds a tenant's control plane",
      ),
      check(
        "variables.kind != 'PersistentVolume' || object == null || object.spec.persistentVolumeReclaimPolicy == 'Retain' && (has(object.spec.csi) || has(object.spec.nfs))",
        "a borrower's volume must be a CSI or NFS one, and be retained",
      ),
      ...HOST_ACCESS.filter((access) => !allow.includes(access)).map((access) =>
        check(
          `!variables.runs || ${HOST_ACCESS_RULES[access]}`,
          `the VirtualNodeSet does not allow ${access}`,
        ),
      ),
    ],
  };
}

/** In the order in which they are made: the limits before the rights. */
export function manifestsOf(id: string, terms: Terms): Manifest[] {
  const [policy, role, account] = [
    `${borrowerName(id)}.${GROUP}`,
    `skerry:${borrowerName(id)}`,
    accountOf(id),
  ];
  const object = (apiVersion: string, kind: string, name: string, content: object) =>
    manifestAt({ apiVersion, kind, name }, content);
  return [
    object(ADMISSION, "ValidatingAdmissionPolicy", policy, { spec: confinementOf(id, terms) }),
    object(ADMISSION, "ValidatingAdmissionPolicyBinding", policy, {
      spec: { policyName: policy, validationActions: ["Deny"] },
    }),
    manifestAt(account),
    object(`${RBAC}/v1`, "ClusterRole", namespaceRoleName(id), {
      rules: [
        rule([...READ, ...WRITE], ["configmaps", "secrets", "persistentvolumeclaims"]),
        rule(
          ["get", "create"],
          ["serviceaccounts", "pods", "pods/log", "pods/exec", "pods/attach", "pods/portforward"],
        ),
        rule(["patch"], ["pods/status", "pods/resize", "pods/ephemeralcontainers"]),
      ],
    }),
    object(`${RBAC}/v1`, "ClusterRole", role, {
      rules: [
        rule(READ, ["nodes", "pods", "events", "persistentvolumeclaims", "persistentvolumes"]),
        // A namespace that is being deleted loses its bindings before its pods.
        rule(["patch", "delete"], ["pods"]),
        rule(["get", "create"], ["namespaces"]),
        rule(["get"], ["storageclasses"], "storage.k8s.io"),
        rule(["list"], ["pods"], "metrics.k8s.io"),
        rule([...READ, "create"], ["rolebindings"], RBAC),
        { ...rule(["bind"], ["clusterroles"], RBAC), resourceNames: [namespaceRoleName(id)] },
        ...(terms.sharesVolumes ? [rule(["create"], ["persistentvolumes"])] : []),
        rule(["delete"], ["persistentvolumes"]),
      ],
    }),
    object(`${RBAC}/v1`, "ClusterRoleBinding", role, {
      roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
      subjects: [{ kind: account.kind, namespace: account.namespace, name: account.name }],
    }),
  ];
}

const refsOf = (id: string): Ref[] => manifestsOf(id, termsOf([])).map(refOf);

/** Undoes any edit of the rights and limits among these objects of the account. */
export async function undoEdits(
  member: Kube,
  wanted: readonly Manifest[],
  stored: readonly KubeObject[],
  signal: AbortSignal,
): Promise<void> {
  for (const reversal of reversalsOf(wanted, stored)) await member.replace(reversal, signal);
}

export async function openAccount(member: Kube, id: string, terms: Terms, signal: AbortSignal) {
  let grant = "";
  for (const manifest of manifestsOf(id, terms)) {
    const stored = await member.apply(manifest, signal);
    await undoEdits(member, [manifest], [stored], signal);
    grant = stored.metadata.uid;
  }
  return { grant, token: (await tokenOf(member, accountOf(id), signal)).token };
}

/** All that makes and confines the account. Undefined if any of it is missing. */
export async function readAccount(member: Kube, id: string, signal: AbortSignal) {
  const found = await Promise.all(refsOf(id).map((ref) => member.get(ref, signal)));
  return found.every((object) => object !== undefined) ? found : undefined;
}

export async function closeAccount(member: Kube, id: string, signal: AbortSignal): Promise<void> {
  // It is asked for again while another member holds up a set's end, and is to write nothing then.
  const remove = async (ref: Ref) => (await member.get(ref, signal)) && member.delete(ref, signal);
  for (const ref of [tokenSecretOf(accountOf(id)), ...refsOf(id).toReversed()])
    await remove(ref).catch((error: unknown) => {
      // A member that is too old to lend has no such policy.
      if (!(error instanceof KindNotServed)) throw error;
    });
}
