import { apiServerName, dataClaimsOf, etcdName, restoreJobsOf } from "../plane/names.ts";
import { passing } from "../trouble.ts";
import type { Stage } from "./advance.ts";
import { canFollow, minorOf } from "./skew.ts";
import { savingOf } from "./snapshots.ts";
import { kubeletObjection } from "./upgrade.ts";

/** A snapshot is unpacked into new claims, while the tenant goes on serving. Only then does the era change. */
export const advanceRestore: Stage = ({ spec }, ledger, seen) => {
  const { restoring } = ledger;
  const { replicas } = spec.etcd;
  const wish = spec.restore && `${spec.restore.snapshot}/${spec.restore.id ?? ""}`;
  if (ledger.storedEra !== ledger.era && seen.isUp(etcdName(ledger.era)))
    return { ledger: { ...ledger, storedEra: ledger.era } };
  if (ledger.servedEra !== ledger.era && seen.isUp(apiServerName(ledger.era)))
    return { ledger: { ...ledger, servedEra: ledger.era } };
  if (restoring && restoring.wish !== wish) {
    const discarded = [...ledger.discarded, ...dataClaimsOf(restoring.era, replicas)];
    return { ledger: { ...ledger, restoring: undefined, discarded } };
  }
  if (!spec.restore || wish === undefined) return { ledger };

  const name = spec.restore.snapshot;
  const snapshot = ledger.snapshots.find((one) => one.name === name);
  // A later snapshot may have the name of one that was restored.
  if (ledger.restored.some((done) => done.wish === wish && done.claim === (snapshot ?? done).claim))
    return { ledger };
  if (!snapshot) {
    const message = `there is no snapshot ${name}: name one of status.snapshots, or take spec.restore away`;
    return { ledger, due: { reason: "UnknownSnapshot", message } };
  }
  if (!snapshot.takenAt) return { ledger, due: savingOf(snapshot, seen) };
  if (!canFollow(snapshot.version, spec.version)) {
    const minor = minorOf(snapshot.version);
    const message = `the snapshot ${name} is of ${snapshot.version}: set the version to v1.${minor} or v1.${minor + 1}`;
    return { ledger, due: { reason: "SnapshotSkew", message } };
  }
  const due = kubeletObjection(spec.version, seen);
  if (due) return { ledger, due };

  if (!restoring) {
    const era = ledger.lastEra + 1;
    return { ledger: { ...ledger, lastEra: era, restoring: { wish, era, claim: snapshot.claim } } };
  }
  if (!restoreJobsOf(restoring.era, replicas).every((job) => seen.isDone(job)))
    return { ledger, due: passing("Restoring", `the snapshot ${name} is being unpacked`) };
  const isTaken = (asked: string) => ledger.snapshots.some((one) => one.name === asked && one.takenAt);
  const awaited =
    !ledger.isBlank &&
    seen.isUp(etcdName(ledger.era)) &&
    spec.snapshots?.take?.find((asked) => !isTaken(asked));
  if (awaited && seen.isInDoubt) {
    const message = `the snapshot ${awaited} comes first, and needs the tenant's API: to restore without it, take it out of spec.snapshots.take`;
    return { ledger, due: { reason: "Unreachable", message } };
  }
  if (awaited) return { ledger, due: passing("Restoring", `the snapshot ${awaited} comes first`) };
  return {
    ledger: {
      ...ledger,
      era: restoring.era,
      // The Job of one that is complete and uncounted would run again, and overwrite it. Its claim stays.
      snapshots: ledger.snapshots.filter(({ takenAt, claim }) => takenAt || !seen.isDone(claim)),
      identity: undefined,
      isBlank: undefined,
      restoring: undefined,
      restored: [...ledger.restored, { wish, claim: snapshot.claim }],
      reached: undefined,
      guard: undefined,
      version: spec.version,
      target: spec.version,
    },
    news: { name: "tenant.restored", snapshot: name },
  };
};
