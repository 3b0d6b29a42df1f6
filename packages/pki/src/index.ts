export { createAuthority, issueCertificate, type KeyPair, type Subject } from "./certificates.ts";
export { isFit } from "./fit.ts";
