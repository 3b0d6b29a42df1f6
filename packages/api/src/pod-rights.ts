import { SYSTEM_NAMESPACES } from "./travel.ts";

/**
 * The right on the hub that reading a pod's log or running a command in it takes, as an access review has it.
 * No user of the hub can place anything in a system namespace, so its pods are for those who may do everything.
 */
export function toReachPod(subresource: "log" | "exec", namespace: string, name: string) {
  if (SYSTEM_NAMESPACES.has(namespace)) return { verb: "*", group: "*", resource: "*" };
  const verb = subresource === "exec" ? "create" : "get";
  return { verb, group: "", resource: "pods", subresource, namespace, name };
}
