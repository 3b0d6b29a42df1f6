import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import { chainValidity, messageOf, UserError } from "@skerry/kube";
import { fastify, type FastifyInstance } from "fastify";
import type { Settings } from "./settings.ts";

/** An object's name has up to 253 characters, and each may be escaped. */
const MAX_PATH_PART = 1024;
const REQUEST_MS = 30_000;

/** The one HTTP server of a process. */
export function newServer(settings: Settings): FastifyInstance {
  return fastify({
    https: keyPairOf(settings),
    forceCloseConnections: true,
    requestTimeout: REQUEST_MS,
    routerOptions: { maxParamLength: MAX_PATH_PART },
  });
}

/** Returns the server's URL. */
export function listen(server: FastifyInstance, { listen: address }: Settings): Promise<string> {
  return server.listen({ ...address }).catch((error: unknown) => {
    throw new UserError(
      `cannot listen on ${address.host}:${address.port}: ${messageOf(error)}`,
      "Choose another address with --listen.",
    );
  });
}

export const servedValidity = (settings: Settings) => chainValidity(keyPairOf(settings)?.cert.toString());

function keyPairOf({ tlsCertFile, tlsKeyFile }: Settings) {
  if (tlsCertFile === undefined && tlsKeyFile === undefined) return null;
  try {
    if (tlsCertFile === undefined || tlsKeyFile === undefined) throw new Error("only one of them is set");
    const pair = { cert: readFileSync(tlsCertFile), key: readFileSync(tlsKeyFile) };
    createSecureContext(pair);
    return pair;
  } catch (error) {
    throw new UserError(
      `the settings --tls-cert-file and --tls-key-file are wrong: ${messageOf(error)}`,
      "Name a certificate and its key, both in PEM, or neither.",
    );
  }
}
