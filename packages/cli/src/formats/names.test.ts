/** An object whose name is derived anew would be made again beside the old one, or in its place. */
import { placementRefFor, standInRefFor, suffixedName, tenantIdOf } from "@skerry/api";
import { canaryIngressOf, canaryNameOf, laneServiceOf } from "@skerry/release";
import { expect, test } from "vitest";
import { inEveryRelease } from "../../../../formats/samples.ts";
import { vouchTypeOf } from "../../../../services/node-agent/src/storage/objects.ts";
import { bootstrapUserOf } from "../../../../services/tenancy/src/machines/token.ts";
import { derivedNameOf, portNameIn } from "../../../../services/traffic/src/exports/manifests.ts";
import { tokenNameOf } from "../../../../services/traffic/src/exports/probation.ts";
import { borrowerIdOf, copyName } from "../../../../services/virtual-node/src/marks.ts";
import { cutName } from "../../../azure/src/names.ts";
import { subjectOf } from "../../../bus/src/subject.ts";

const DERIVATIONS = {
  placement: (source, isTaken) => placementRefFor(source, () => isTaken).name,
  standIn: (source) => standInRefFor(source).name,
  revision: suffixedName,
  canary: canaryNameOf,
  canaryIngress: canaryIngressOf,
  lane: laneServiceOf,
  importService: derivedNameOf,
  importPort: portNameIn,
  probation: tokenNameOf,
  tenant: tenantIdOf,
  bootstrapUser: bootstrapUserOf,
  borrower: borrowerIdOf,
  borrowed: copyName,
  storageProof: vouchTypeOf,
  azure: cutName,
  subject: subjectOf,
};

test.each(inEveryRelease("names.jsonl"))("the name of a $of is still $name", ({ of, from, name }) => {
  expect(DERIVATIONS[of](...from)).toBe(name);
});
