import { createSecureContext } from "node:tls";
import {
  chainValidity,
  messageOf,
  readCredentialFile,
  sameJson,
  UserError,
  type Validity,
} from "@skerry/kube";
import type { Logger } from "pino";
import type { ProcessSettings } from "./settings.ts";

const LOOK_MS = 2000;

interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

/** The certificate that a process serves, if any, as its files have it now. */
export class ServedCertificate {
  readonly #settings: ProcessSettings;
  pair: KeyPair | undefined;
  validity: Validity | undefined;

  constructor(settings: ProcessSettings) {
    this.#settings = settings;
    this.#take();
  }

  /** The two files are not replaced at once, so a pair that does not fit leaves the last one in use. */
  follow(serve: (pair: KeyPair) => void, log: Logger, signal: AbortSignal): void {
    if (!this.pair) return;
    let reported = "";
    const timer = setInterval(() => {
      try {
        const pair = this.#take();
        if (pair) serve(pair);
        if (pair) log.info("serving a new certificate");
        reported = "";
      } catch (error) {
        if (messageOf(error) !== reported) log.warn(`keeping the last certificate: ${messageOf(error)}`);
        reported = messageOf(error);
      }
    }, LOOK_MS).unref();
    signal.addEventListener("abort", () => clearInterval(timer), { once: true });
  }

  /** Returns the pair if it is new. */
  #take(): KeyPair | undefined {
    const { tlsCertFile, tlsKeyFile } = this.#settings;
    if (tlsCertFile === undefined && tlsKeyFile === undefined) return undefined;
    try {
      if (tlsCertFile === undefined || tlsKeyFile === undefined) throw new Error("only one of them is set");
      const pair = { cert: readCredentialFile(tlsCertFile), key: readCredentialFile(tlsKeyFile) };
      if (sameJson(pair, this.pair)) return undefined;
      // TLS takes an empty one for none.
      if (!pair.cert || !pair.key) throw new Error("one of the files is empty");
      createSecureContext(pair);
      this.validity = chainValidity(pair.cert);
      return (this.pair = pair);
    } catch (error) {
      throw new UserError(
        `the settings --tls-cert-file and --tls-key-file are wrong: ${messageOf(error)}`,
        "Name a certificate and its key, both in PEM, or neither.",
      );
    }
  }
}
