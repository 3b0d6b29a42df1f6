import { SERVICES } from "@skerry/api";
import { bundleValidity, countOf, tokenValidity, type Validity } from "@skerry/kube";
import type { Facts } from "../facts.ts";
import { type Finding, findingsIn, spanText, unseen } from "../finding.ts";
import { labelOf, liveIn } from "./services.ts";

const { ok, warning, failure, unknown } = findingsIn("credentials");

const NOTICE_MS = 30 * 86_400_000;

/** What is renewed by itself is replaced with a fifth or more of its life left, and so never comes near. */
export const isNearEnd = ({ from, until }: Validity, now: number): boolean =>
  until - now < Math.min(NOTICE_MS, (until - from) / 10);

/** With the last replica of each silent service, since a credential that has expired is a cause of silence. */
function lastHeard(facts: Facts) {
  const live = liveIn(facts);
  const silent = (facts.replicas.value ?? []).toSorted((a, b) => b.renewedAt - a.renewedAt);
  const latest = SERVICES.flatMap((name) =>
    live.some(({ services }) => services.includes(name))
      ? []
      : (silent.find(({ services }) => services.includes(name)) ?? []),
  );
  return new Set([...live, ...latest]);
}

export function checkCredentials(facts: Facts): Finding[] {
  const { now, credentials } = facts;
  const findings: Finding[] = [];
  let checked = 0;
  const check = (what: string, validity: Validity | undefined, nextStep: string) => {
    if (!validity) return;
    checked++;
    const left = validity.until - now;
    if (left <= 0) findings.push(failure(`${what} expired ${spanText(-left)} ago`, nextStep));
    else if (isNearEnd(validity, now))
      findings.push(warning(`${what} expires in ${spanText(left)}`, nextStep));
  };

  check("your credential", facts.ownCredential, "Get a new one from an administrator of the hub.");
  check(
    "the hub's authority",
    bundleValidity(facts.hubAuthority),
    "Replace it, and every kubeconfig that holds it.",
  );
  for (const replica of lastHeard(facts)) {
    check(
      `the hub credential of ${labelOf(replica)}`,
      replica.credential,
      "Replace it in that process's kubeconfig.",
    );
    check(
      `the certificate of ${labelOf(replica)}`,
      replica.certificate,
      "Replace its --tls-cert-file and --tls-key-file.",
    );
  }
  for (const [name, credential] of credentials.value ?? []) {
    const rejoin = `\`skerry join ${name} --member-kubeconfig FILE\``;
    if (!credential) findings.push(failure(`the hub holds no credential for ${name}`, `Run ${rejoin}.`));
    check(`the token for ${name}`, tokenValidity(credential?.token ?? ""), `Run ${rejoin} again.`);
    check(
      `the authority of ${name}`,
      bundleValidity(credential?.ca),
      `Replace it in the cluster, then run ${rejoin}.`,
    );
  }
  if (!facts.replicas.value) findings.push(unknown("the services' credentials are not known", "See above."));
  if (findings.length === 0 && credentials.value)
    findings.push(ok(`of ${countOf(checked, "credential")} with an end, none is near it`));
  return [...findings, ...unseen("credentials", "the members' credentials", credentials)];
}
