/** What no override may do, whatever its scope. */
import { GROUP } from "@skerry/api";
import { isRecord, type Manifest, sameJson, valueAt } from "@skerry/kube";
import { firstChange, metadataFacts } from "./facts.ts";

const IDENTITY = [["apiVersion"], ["kind"], ["metadata", "name"], ["metadata", "namespace"]];
const CLAIM_RETENTION = ["spec", "persistentVolumeClaimRetentionPolicy"];
const MAPS = ["labels", "annotations"];

export function checkIntact(before: Manifest, after: unknown): Manifest {
  assertSameObject(before, after);
  if (!sameJson(before["status"], after["status"])) throw new Error("status is the member's to write");
  if (!sameJson(valueAt(before, ...CLAIM_RETENTION), valueAt(after, ...CLAIM_RETENTION))) {
    throw new Error(
      `${CLAIM_RETENTION.join(".")} cannot change, since it decides whether a copy may be moved; set it in the object itself`,
    );
  }

  const reserved = firstChange(metadataFacts(before, isSkerrys), metadataFacts(after, isSkerrys));
  if (reserved)
    throw new Error(`${reserved} cannot change, since keys under ${GROUP}/ are Skerry's; use another`);
  return after;
}

function assertSameObject(before: Manifest, after: unknown): asserts after is Manifest {
  for (const path of IDENTITY) {
    if (valueAt(before, ...path) !== valueAt(after, ...path)) {
      throw new Error(`${path.join(".")} cannot change, since it is part of the object's identity`);
    }
  }

  const metadata = valueAt(after, "metadata");
  for (const key of Object.keys({ ...before.metadata, ...(isRecord(metadata) && metadata) })) {
    const value = valueAt(metadata, key);
    if (MAPS.includes(key)) checkStrings(`metadata.${key}`, value);
    else if (!sameJson(valueAt(before.metadata, key), value)) {
      throw new Error(`metadata.${key} cannot change; of the metadata, only labels and annotations can`);
    }
  }
}

function checkStrings(place: string, map: unknown): void {
  if (map === undefined) return;
  if (!isRecord(map)) throw new Error(`${place} must be a map of strings`);
  const key = Object.keys(map).find((candidate) => typeof map[candidate] !== "string");
  if (key !== undefined) throw new Error(`${key} in ${place} must be a string; put the value in quotes`);
}

const isSkerrys = (key: string) => key.startsWith(`${GROUP}/`) || key.includes(`.${GROUP}/`);
