/** Decisions a second: the scheduler's own function and reservations, without the hub's writes. */
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { decide } from "./decide.ts";
import { Room } from "./room/room.ts";
import { stockOfRecords } from "./room/stock.ts";
import { aCluster, aPolicy, aSource, Story } from "./testing.ts";
import { workloadOf } from "./workload.ts";

const count = (initial: number) => ({ type: "string", default: String(initial) }) as const;
const { values } = parseArgs({
  options: { members: count(100), nodes: count(50), workloads: count(10_000) },
});
const [members, nodes, workloads] = [Number(values.members), Number(values.nodes), Number(values.workloads)];
const WARM_UP = 1000;

const names = Array.from({ length: members }, (_, index) => `member-${index}`);
const fleet = names.map((name, index) =>
  aCluster(name, {
    labels: { region: `region-${index % 5}` },
    apis: [{ apiVersion: "apps/v1", kinds: ["Deployment"] }],
  }),
);

const POLICIES = {
  "Spread by free room": { mode: "Divide" },
  "Spread by weight": {
    mode: "Divide",
    clusters: names.map((name, index) => ({ name, weight: 1 + (index % 4) })),
  },
  Binpack: { mode: "Divide", strategy: "Binpack" },
  Compact: { mode: "Divide", strategy: "Compact" },
  "Best 3, in 2 regions": {
    mode: "Divide",
    maxClusters: 3,
    spread: [{ topologyKey: "region", minDomains: 2 }],
  },
};

function aRoom(member: number): Room {
  const records = Array.from({ length: nodes }, (_, node) => ({
    type: "node" as const,
    name: `node-${node}`,
    labels: { pool: `pool-${node % 2}` },
    taints: [],
    allocatable: { cpu: 64_000, memory: 256 * 2 ** 30, pods: 110 },
    used: {
      cpu: ((member * 7 + node * 13) % 32) * 1000,
      memory: ((member + node * 5) % 128) * 2 ** 30,
      pods: 10,
    },
  }));
  return new Room(stockOfRecords(records));
}

/** Hardly two ask for the same, and a quarter keep to one pool of nodes. */
function aWorkload(index: number) {
  const requests = { cpu: `${50 + (index % 997)}m`, memory: `${64 + (index % 1009)}Mi` };
  const spec = {
    containers: [{ resources: { requests } }],
    nodeSelector: index % 4 === 0 ? { pool: "pool-0" } : undefined,
  };
  return aSource("Deployment", { replicas: 1 + (index % 20), template: { spec } }, { name: `web-${index}` });
}

function measure(spec: object, total: number): number {
  const rooms = new Map(names.map((name, index) => [name, aRoom(index)]));
  const common = new Story(aWorkload(0), undefined).situation({ fleet, policies: [aPolicy(spec)] });
  const world = { ...common.world, roomIn: (name: string) => rooms.get(name) };
  const sources = Array.from({ length: total }, (_, index) => aWorkload(index));

  const began = performance.now();
  for (const source of sources) {
    const decision = decide({ ...common, source, world });
    const placed = decision.kind === "decided" ? decision.spec : undefined;
    if (!placed?.clusters.length) throw new Error(`${source.metadata.name} was not placed`);
    const { key, pod } = workloadOf(common.types.read(source));
    for (const { name, replicas = 0 } of placed.clusters) rooms.get(name)?.reserve(key, pod, replicas);
  }
  return Math.round(total / ((performance.now() - began) / 1000));
}

console.log(
  `${workloads} new Deployments over ${members} members of ${nodes} nodes, on one core of ${cpus()[0]?.model}`,
);
for (const spec of Object.values(POLICIES)) measure(spec, WARM_UP);
console.table(
  Object.fromEntries(
    Object.entries(POLICIES).map(([name, spec]) => [
      name,
      { "decisions a second": measure(spec, workloads) },
    ]),
  ),
);
