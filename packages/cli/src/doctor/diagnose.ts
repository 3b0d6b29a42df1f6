import { checkCredentials } from "./checks/credentials.ts";
import { checkHub } from "./checks/hub.ts";
import { checkMembers } from "./checks/members.ts";
import { checkBus, checkServices } from "./checks/services.ts";
import { checkVersions } from "./checks/versions.ts";
import type { Facts } from "./facts.ts";
import type { Finding } from "./finding.ts";

/** Causes come before what follows from them. Of a cluster that is no hub, there is no more to say. */
export function diagnose(facts: Facts): Finding[] {
  const isNoHub = "cause" in facts.identity && !facts.identity.isForbidden;
  const checks = isNoHub
    ? [checkHub]
    : [checkHub, checkBus, checkServices, checkMembers, checkCredentials, checkVersions];
  return checks.flatMap((check) => check(facts));
}
