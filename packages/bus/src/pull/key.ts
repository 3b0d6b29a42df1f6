/** A pull member's credential is an nkey: the seed stays in the member, and the broker knows the public key. */
import { nkeys } from "@nats-io/transport-node";

export const newBusSeed = (): string => Buffer.from(nkeys.createUser().getSeed()).toString();

export const busKeyOf = (seed: string): string => nkeys.fromSeed(Buffer.from(seed)).getPublicKey();

/** Its checksum too, since the broker refuses a whole configuration for one bad key. */
export function isBusKey(text: string): boolean {
  try {
    return /^U[A-Z2-7]{55}$/.test(text) && nkeys.fromPublic(text).getPublicKey() === text;
  } catch {
    return false;
  }
}
