import type { CloudNode, Machines, Masks, Power, Sighting } from "@skerry/provider";
import type { Reading } from "../arm/client.ts";
import { nameIn, same } from "../arm/id.ts";
import type { Azure } from "../connect.ts";
import { limited } from "../parallel.ts";
import { tagOf } from "../tags.ts";
import { crowdedAmong, Machine, WITH_STATE } from "./compute.ts";
import { Inventory } from "./inventory.ts";
import { isDisowned, machineOf } from "./machine-id.ts";

const MASK_TAGS = [
  ["IPv4", "kubernetesNodeCIDRMaskIPV4"],
  ["IPv6", "kubernetesNodeCIDRMaskIPV6"],
] as const;

function powerOf({ properties: { instanceView, provisioningState } }: Machine): Power {
  const state = instanceView?.statuses
    .map(({ code = "" }) => /^PowerState\/(.*)$/i.exec(code)?.[1]?.toLowerCase())
    .find(Boolean);
  if (state === "running") return "on";
  if (state === "stopping" || state === "deallocating") return "stopping";
  if (state !== "stopped" && state !== "deallocated") return "unknown";
  // A machine shows as stopped while it is being made, or is about to start.
  return same(provisioningState, "Succeeded") ? "off" : "unknown";
}

export class AzureMachines implements Machines {
  readonly graceMs: number;
  readonly #azure: Azure;
  readonly #inventory: Inventory;
  readonly #inTurn = limited();

  constructor(azure: Azure) {
    [this.#azure, this.#inventory] = [azure, new Inventory(azure)];
    this.graceMs = 1000 * azure.config.nodeInstanceNotFoundGracePeriodInSeconds;
  }

  manages(node: CloudNode): boolean {
    return machineOf(node) !== undefined;
  }

  awaitsId(node: CloudNode): boolean {
    return !node.providerId && !isDisowned(node);
  }

  look(nodes: readonly CloudNode[], signal: AbortSignal): Map<string, Promise<Sighting>> {
    const { arm } = this.#azure;
    const sought = nodes.flatMap((node) => {
      const machine = machineOf(node);
      return machine ? [{ name: node.name, id: machine.id, set: machine.scaleSet?.toLowerCase() }] : [];
    });
    const timed = async <Found>(read: (reading: Reading) => Promise<Found>) => {
      let at = performance.now();
      const found = await read({ ...WITH_STATE, onSend: () => (at = performance.now()) });
      return { found, at };
    };
    const lists = new Map(
      crowdedAmong(sought.flatMap(({ set }) => set ?? [])).map((set) => [
        set,
        timed((reading) => arm.list(Machine, `${set}/virtualMachines`, signal, reading)),
      ]),
    );

    const sight = async (id: string, set = ""): Promise<Sighting> => {
      const list = await lists.get(set);
      if (list && !list.found) return { power: "gone", at: list.at };
      const listed = list?.found?.find((machine) => same(machine.id, id));
      if (list && listed) return { power: powerOf(listed), at: list.at };
      // Pages shift while a set changes, so one that the list lacks is asked for by name.
      const { found, at } = await this.#inTurn(timed<Machine | undefined>, (reading) =>
        arm.get(Machine, id, signal, reading),
      );
      return { power: found ? powerOf(found) : "gone", at };
    };
    return new Map(sought.map(({ name, id, set }) => [name, sight(id, set)]));
  }

  async masksOf(node: CloudNode, signal: AbortSignal): Promise<Masks> {
    const machine = machineOf(node);
    const set = machine && (await this.#inventory.setOf(machine, signal));
    const tags = set ? await this.#inventory.tagsOf(set, signal) : {};
    const [lengths, warnings]: [Masks["lengths"], string[]] = [{}, []];
    for (const [family, key] of MASK_TAGS) {
      const text = tagOf(tags, key)?.trim();
      if (text === undefined) continue;
      if (/^\d{1,3}$/.test(text)) lengths[family] = Number(text);
      else
        warnings.push(`the tag ${key} of ${nameIn(set ?? "")} is no whole number, so the default mask holds`);
    }
    return { lengths, warnings };
  }
}
