import { randomBytes } from "node:crypto";
import {
  crdOf,
  definitions,
  GROUP,
  HUB,
  Hub,
  HUB_KEY,
  namespaceRef,
  placements,
  propagationPolicies,
  secretData,
  SYSTEM_NAMESPACE,
} from "@skerry/api";
import {
  KindNotServed,
  type Kube,
  type KubeconfigChoice,
  type Manifest,
  UserError,
  poll,
} from "@skerry/kube";
import { ensure, manifestAt } from "../ensure.ts";
import { withHub } from "../hub.ts";
import { refuseWorkloadControllers } from "../workload-controllers.ts";

const SERVED_MS = 60_000;

/** Installs what a hub needs, or upgrades it. The hub's identity and key are made once and never replaced. */
export function init(options: KubeconfigChoice, signal: AbortSignal): Promise<void> {
  return withHub(options, async (hub) => {
    const isNew = !(await hub.get(HUB_KEY, signal));
    if (isNew) await refuseWorkloadControllers(hub, signal);

    await ensure(hub, manifestAt(namespaceRef(SYSTEM_NAMESPACE)), signal);
    await Promise.all([...definitions.map(crdOf), ...roles].map((manifest) => hub.apply(manifest, signal)));
    if (!(await poll(() => allServed(hub, signal), SERVED_MS, signal))) {
      throw new UserError("the hub does not serve Skerry's CRDs", "See why with `kubectl describe crd`.");
    }

    const system = await hub.get(namespaceRef("kube-system"), signal);
    const spec = { id: randomBytes(8).toString("hex"), epoch: 1, systemUid: system?.metadata.uid };
    const identity = Hub.parse(await ensure(hub, manifestAt(HUB, { spec }), signal));
    await ensure(
      hub,
      manifestAt(HUB_KEY, { data: secretData({ key: randomBytes(32).toString("hex") }) }),
      signal,
    );

    console.log(
      `The hub ${identity.spec.id} is ${isNew ? "ready. Add members with `skerry join`" : "up to date"}.`,
    );
  });
}

async function allServed(hub: Kube, signal: AbortSignal): Promise<true | undefined> {
  try {
    for (const definition of definitions) await hub.pages(definition, signal, 1).next();
    return true;
  } catch (error) {
    if (error instanceof KindNotServed) return undefined;
    throw error;
  }
}

/** Whoever may edit a namespace may write its policies. Nobody is given the right to write a Placement. */
const roles = [
  aggregatedRole("view", [propagationPolicies.plural, placements.plural], ["get", "list", "watch"]),
  aggregatedRole(
    "edit",
    [propagationPolicies.plural],
    ["create", "update", "patch", "delete", "deletecollection"],
  ),
];

function aggregatedRole(to: string, resources: string[], verbs: string[]): Manifest {
  return {
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRole",
    metadata: { name: `skerry:${to}`, labels: { [`rbac.authorization.k8s.io/aggregate-to-${to}`]: "true" } },
    rules: [{ apiGroups: [GROUP], resources, verbs }],
  };
}
