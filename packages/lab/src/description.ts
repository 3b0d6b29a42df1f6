import { UserError } from "@skerry/kube";
import * as z from "zod";
import { consoleOf } from "./console.ts";
import { type Layout, layoutOf } from "./layout.ts";
import { natsUrls } from "./nats.ts";
import { addressOf } from "./ports.ts";
import { readJson } from "./private-file.ts";
import { ProcessTable, type Running } from "./processes/table.ts";
import { LAB_ADDRESS } from "./real/addresses.ts";
import { HUB, membersOf, nodesIn, servicesOf, type State } from "./state.ts";

/** `lab.json`: what scripts and tests may rely on. Paths are absolute. */
export const LabDescription = z.object({
  dir: z.string(),
  /** The user `admin`, with a context for each cluster. */
  kubeconfig: z.string(),
  /** The user `skerry`, on the hub. */
  servicesKubeconfig: z.string(),
  members: z.array(z.string()),
  natsUrl: z.string(),
  eventsUrl: z.string(),
  eventsPublisherUrl: z.string(),
  consoleUrl: z.string(),
  /** That of the hub's user `viewer`, who may read all but Secrets and RBAC. */
  consoleToken: z.string(),
  /** By part: the origin that serves `/livez`, `/readyz` and `/metrics`. */
  healthUrls: z.record(z.string(), z.string()),
  logs: z.string(),
  /** By cluster. */
  auditLogs: z.record(z.string(), z.string()),
  kubectl: z.string().optional(),
  /** With real nodes. These addresses hold inside the lab's network, and not on the machine. */
  network: z
    .object({
      /** Where nodes and pods find each of the lab's ports. */
      address: z.string(),
      /** Like the lab's `kubeconfig`, with the API servers at that address. */
      kubeconfig: z.string(),
      nodes: z.array(z.object({ name: z.string(), member: z.string(), address: z.string() })),
    })
    .optional(),
});
export type LabDescription = z.infer<typeof LabDescription>;

export function describeLab(layout: Layout, state: State): LabDescription {
  const { dir, kubeconfig, servicesKubeconfig, logs } = layout;
  const members = membersOf(state);
  return {
    dir,
    kubeconfig,
    servicesKubeconfig,
    members,
    ...natsUrls({ layout, ...state }),
    ...consoleOf(state),
    healthUrls: Object.fromEntries(servicesOf(state).map((s) => [s, `http://${addressOf(state.ports, s)}`])),
    logs,
    auditLogs: Object.fromEntries([HUB, ...members].map((name) => [name, layout.auditLog(name)])),
    kubectl: state.programs.kubectl,
    network: state.real && {
      address: LAB_ADDRESS,
      kubeconfig: layout.networkKubeconfig,
      nodes: nodesIn(state).map(({ name, member, address }) => ({ name, member, address })),
    },
  };
}

export function readLab(dir: string): LabDescription {
  const layout = layoutOf(dir);
  const description = readJson(layout.description, LabDescription);
  if (description) return description;
  throw new UserError(`there is no lab in ${layout.dir}`, "Start one with `skerry up`, or check --dir.");
}

/** The lab's processes that are alive now. */
export function labProcesses(dir: string): Running[] {
  return new ProcessTable(layoutOf(dir)).running();
}
