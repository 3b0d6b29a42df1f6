import { decodeJwt } from "jose";
import type { Credential } from "./access.ts";
import { certificatesIn } from "./certificate-proof.ts";

/** In milliseconds since the epoch. */
export interface Validity {
  readonly from: number;
  readonly until: number;
}

const all = (pem: string | undefined): Validity[] =>
  certificatesIn(pem ?? "").map(({ validFrom, validTo }) => ({
    from: Date.parse(validFrom),
    until: Date.parse(validTo),
  }));

/** A chain is good until its first link ends. */
export const chainValidity = (pem: string | undefined): Validity | undefined =>
  all(pem).sort((a, b) => a.until - b.until)[0];

/** A bundle often keeps an old authority beside the one that replaced it. */
export const bundleValidity = (pem: string | undefined): Validity | undefined =>
  all(pem).sort((a, b) => b.until - a.until)[0];

/** Undefined for a token that does not say when it ends. Its signature is not checked. */
export function tokenValidity(token: string): Validity | undefined {
  try {
    const { iat = 0, exp } = decodeJwt(token);
    return exp === undefined ? undefined : { from: iat * 1000, until: exp * 1000 };
  } catch {
    return undefined;
  }
}

export const credentialValidity = ({ cert, headers }: Credential): Validity | undefined =>
  chainValidity(cert) ?? tokenValidity(headers["authorization"]?.replace(/^Bearer /, "") ?? "");
