/** Which rows and columns the matrix shows. */
import type { Health, Member, Workload } from "../api/contract.ts";

export const HEALTHS = ["Healthy", "Progressing", "Suspended", "Degraded"] as const satisfies Health[];

export interface Filter {
  readonly search: string;
  readonly namespace: string;
  readonly health: Health | "";
  readonly all: boolean;
}

export interface Selection {
  readonly rows: readonly Workload[];
  /** How many rows each choice of health would give. */
  readonly counts: Readonly<Record<Health, number>>;
  /** How many rows `all` adds. */
  readonly podless: number;
}

export function select(
  workloads: readonly Workload[],
  { search, namespace, health, all }: Filter,
): Selection {
  const matches = matcherOf(search);
  const rows: Workload[] = [];
  const counts = { Healthy: 0, Progressing: 0, Suspended: 0, Degraded: 0 };
  let podless = 0;
  for (const row of workloads) {
    if ((namespace && row.resource.namespace !== namespace) || !matches(row.key)) continue;
    const isOfHealth = !health || row.health === health;
    if (!row.runsPods && isOfHealth) podless++;
    if (!row.runsPods && !all) continue;
    counts[row.health]++;
    if (isOfHealth) rows.push(row);
  }
  return { rows, counts, podless };
}

/** Each word must be somewhere in the text, in any case. */
export function matcherOf(search: string): (text: string) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

/** So that member-2 comes before member-10. */
export const byName = new Intl.Collator("en", { numeric: true }).compare;

const compare = (a = "", b = "") => (a < b ? -1 : Number(a > b));

/** As the API sorts them: by namespace, name and kind. */
export const sorted = (workloads: Iterable<Workload>): Workload[] =>
  [...workloads].sort(
    (a, b) =>
      compare(a.resource.namespace, b.resource.namespace) ||
      compare(a.resource.name, b.resource.name) ||
      compare(a.key, b.key),
  );

/** The rows count too: a caller may not see members, and a member that has left may still be owed a removal. */
export function columnsOf(members: readonly Member[], workloads: Iterable<Workload>): string[] {
  const names = new Set(members.map(({ name }) => name));
  for (const row of workloads) for (const { name } of row.members) names.add(name);
  return [...names].sort(byName);
}

export function namespacesOf(workloads: Iterable<Workload>): string[] {
  const names = new Set<string>();
  for (const { resource } of workloads) if (resource.namespace) names.add(resource.namespace);
  return [...names].sort();
}
