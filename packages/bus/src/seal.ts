/** Secrets cross the bus as JSON Web Encryption, to a key whose private half never leaves the member. */
import { createPrivateKey, createPublicKey, generateKeyPairSync } from "node:crypto";
import { Manifest } from "@skerry/kube";
import { CompactEncrypt, compactDecrypt } from "jose";

const ALGORITHMS = { alg: "ECDH-ES", enc: "A256GCM" } as const;

export function newPrivateKey(): string {
  const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });
  return privateKey.export({ type: "pkcs8", format: "pem" }).toString();
}

export const publicKeyOf = (privateKey: string): string =>
  createPublicKey(privateKey).export({ type: "spki", format: "pem" }).toString();

export function seal(manifest: Manifest, publicKey: string): Promise<string> {
  return new CompactEncrypt(Buffer.from(JSON.stringify(manifest)))
    .setProtectedHeader(ALGORITHMS)
    .encrypt(createPublicKey(publicKey));
}

export async function unseal(sealed: string, privateKey: string): Promise<Manifest> {
  const { plaintext } = await compactDecrypt(sealed, createPrivateKey(privateKey), {
    keyManagementAlgorithms: [ALGORITHMS.alg],
    contentEncryptionAlgorithms: [ALGORITHMS.enc],
  });
  return Manifest.parse(JSON.parse(Buffer.from(plaintext).toString()));
}
