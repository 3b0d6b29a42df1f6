import type { Cluster } from "@skerry/api";
import { memoized } from "@skerry/kube";
import type { Filter } from "../plugin.ts";

const kindsByVersion = memoized(
  (apis: NonNullable<NonNullable<Cluster["status"]>["apis"]>) =>
    new Map(apis.map(({ apiVersion, kinds }) => [apiVersion, new Set(kinds)])),
);

/** A missing API bars new copies only. It may be an accident, and is no reason to give up a place. */
export const servedApis: Filter = {
  name: "ServedApis",
  judge({ name, cluster: { status } }, { workload: { source }, world }) {
    if (!status?.apis || kindsByVersion(status.apis).get(source.apiVersion)?.has(source.kind))
      return undefined;
    if (world.isApiComingTo(name)) return undefined;
    return { effect: "Close", message: `it does not serve ${source.kind} in ${source.apiVersion}` };
  },
};
