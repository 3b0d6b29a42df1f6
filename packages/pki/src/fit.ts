import { createPrivateKey, X509Certificate } from "node:crypto";
import { isIP } from "node:net";
import type { KeyPair, Subject } from "./certificates.ts";

/** Whether a pair is this authority's, serves all of the subject's hosts, and has over a third of its life left. */
export function isFit(pair: KeyPair, authority: string, { hosts = [] }: Subject, now: number): boolean {
  try {
    const cert = new X509Certificate(pair.cert);
    const [from, until] = [Date.parse(cert.validFrom), Date.parse(cert.validTo)];
    const names = cert.subjectAltName?.split(", ") ?? [];
    return (
      cert.verify(new X509Certificate(authority).publicKey) &&
      cert.checkPrivateKey(createPrivateKey(pair.key)) &&
      hosts.every((host) => (isIP(host) ? cert.checkIP(host) : names.includes(`DNS:${host}`))) &&
      until - now > (until - from) / 3
    );
  } catch {
    return false;
  }
}
