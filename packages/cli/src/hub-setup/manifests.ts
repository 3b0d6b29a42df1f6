import { crdOf, definitions } from "@skerry/api";
import type { Manifest } from "@skerry/kube";
import { admissionPolicies } from "./admission.ts";
import { roles } from "./roles.ts";
import { serviceRoles } from "./service-roles.ts";

/** What every hub of this release has, and `init` brings up to date. */
export const hubManifests: readonly Manifest[] = [
  ...definitions.map(crdOf),
  ...roles,
  ...serviceRoles,
  ...admissionPolicies,
];
