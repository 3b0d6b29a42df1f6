import { API_VERSION, TenantCluster } from "@skerry/api";
import { unlessAborted } from "@skerry/kube";

export const aTenant = (spec: object = {}, uid = "1"): TenantCluster =>
  TenantCluster.parse({
    apiVersion: API_VERSION,
    kind: "TenantCluster",
    metadata: { namespace: "tenants", name: "team-a", uid, resourceVersion: "1" },
    spec: { host: "eu", ...spec },
  });

/** A question that is never answered. */
export const silence = (signal: AbortSignal): Promise<never> => unlessAborted(new Promise(() => {}), signal);
