import { type KubeObject, listAt } from "@skerry/kube";
import type { Fold, Part } from "../interpreter.ts";
import { textIn } from "../status-fields.ts";
import { foldConditions } from "./conditions.ts";
import { isKnown } from "./parts.ts";

const addressesIn = (status: unknown) => listAt(status, "loadBalancer", "ingress");

/**
 * Readers take any address for success, so the first waits until every member has one. From then on the
 * list is that of the members that answer: DNS may be made from it, and silence must not empty it.
 */
function addressesOf(source: KubeObject, parts: readonly Part[]): readonly unknown[] {
  if (parts.length > 0 && !parts.some(isKnown)) return addressesIn(source["status"]);
  const each = parts.map(({ status }) => addressesIn(status));
  if (addressesIn(source["status"]).length === 0 && each.some((list) => list.length === 0)) return [];
  const byAddress = each
    .flat()
    .map((entry) => [`${textIn(entry, "ip")} ${textIn(entry, "hostname")}`, entry] as const);
  return [...new Map(byAddress).values()];
}

export const foldIngress: Fold = (source, { parts }) => ({
  loadBalancer: { ingress: addressesOf(source, parts) },
});

export const foldService: Fold = (source, spread) => {
  // An override may have made a copy a LoadBalancer. The server refuses an address on any other type.
  const isBalanced = textIn(source, "spec", "type") === "LoadBalancer";
  return {
    loadBalancer: isBalanced ? { ingress: addressesOf(source, spread.parts) } : {},
    conditions: foldConditions(source, spread),
  };
};
