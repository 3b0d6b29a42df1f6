/**
 * Which replica of a service has which of its units, such as a partition of the namespaces or a member.
 *
 * Each replica rewrites the one ledger, by compare-and-set, about once a second. A unit that is to move is
 * first given up by its holder, and only then taken, unless the holder has fallen silent.
 */
import * as z from "zod";

const Ledger = z.object({
  /** Each replica counts its own writes, so that no clocks are compared. */
  beats: z.record(z.string(), z.number()),
  /** `to` is who should have it, and `at` who has. */
  units: z.record(z.string(), z.object({ to: z.string().optional(), at: z.string().optional() })),
});
export type Ledger = z.infer<typeof Ledger>;

export function ledgerOf(text: string): Ledger {
  try {
    return Ledger.parse(JSON.parse(text));
  } catch {
    return { beats: {}, units: {} };
  }
}

export interface Turn {
  readonly me: string;
  /** They lose what they hold. A replica that names itself leaves. */
  readonly gone: ReadonlySet<string>;
  /** Those that come first are the last to be moved. */
  readonly units: readonly string[];
  /** What this replica has not finished with. */
  readonly working: ReadonlySet<string>;
}

export function nextLedger(ledger: Ledger, { me, gone, units, working }: Turn): Ledger {
  const beats = Object.entries({ ...ledger.beats, [me]: (ledger.beats[me] ?? 0) + 1 }).filter(
    ([id]) => !gone.has(id),
  );
  const live = beats.map(([id]) => id).sort();
  const targets = balance(units, live, (unit) => ledger.units[unit]?.to);

  const entries = [...new Set([...units, ...Object.keys(ledger.units)])].flatMap((unit) => {
    const [to, holder] = [targets.get(unit), ledger.units[unit]?.at];
    const isHeld = holder !== undefined && live.includes(holder) && (holder !== me || working.has(unit));
    const at = isHeld ? holder : to === me ? me : undefined;
    return (to ?? at) ? [[unit, { to, at }] as const] : [];
  });
  return { beats: Object.fromEntries(beats), units: Object.fromEntries(entries) };
}

/** Shares that differ by at most one unit, with as few units moved as that allows. */
function balance(
  units: readonly string[],
  replicas: readonly string[],
  before: (unit: string) => string | undefined,
) {
  const shares = replicas
    .map((id) => ({ id, had: units.filter((unit) => before(unit) === id) }))
    .sort((a, b) => b.had.length - a.had.length)
    .map(({ id, had }, rank) => {
      const size = Math.floor(units.length / replicas.length) + Number(rank < units.length % replicas.length);
      return { id, size, kept: had.slice(0, size) };
    });
  const kept = new Set(shares.flatMap((share) => share.kept));
  const free = units.filter((unit) => !kept.has(unit));
  return new Map(
    shares.flatMap(({ id, size, kept: own }) =>
      [...own, ...free.splice(0, size - own.length)].map((unit) => [unit, id] as const),
    ),
  );
}
