import type { Exposed } from "@skerry/provider";
import { expect } from "vitest";
import { anAzure, CLUSTER } from "./azure.ts";

export const INTERNAL = { "azure-load-balancer-internal": "true" };
export const namesOf = (children: readonly { name: string }[]) => children.map(({ name }) => name).sort();
export const refusal = (status: number, code: string) => ({
  status,
  body: { error: { code, message: "No." } },
});

/** Two nodes of one scale set. */
export async function aCluster(config?: object) {
  const azure = await anAzure(config);
  azure.addNode();
  azure.addNode();
  return {
    ...azure,
    balancer: (name = CLUSTER) => azure.read(`loadBalancers/${name}`).properties,
    rules: () => azure.read("networkSecurityGroups/guard").properties["securityRules"],
    /** Passes, and checks that nothing failed and that a second pass writes nothing. */
    async settle(services: readonly Exposed[], more?: object) {
      const first = await azure.sync(services, more);
      expect(first.failures.filter(Boolean)).toEqual([]);
      expect(await azure.sync(services, more)).toMatchObject({ addresses: first.addresses, writes: [] });
      return first;
    },
    usersIp: (name: string, rest = {}) =>
      azure.simulator.manager.read(
        azure.group.write(
          azure.group.network(`publicIPAddresses/${name}`),
          { publicIPAllocationMethod: "Static" },
          { sku: { name: "Standard" }, ...rest },
        ),
      ),
  };
}
