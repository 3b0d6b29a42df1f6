import { readAuthorities, readPassword, UserError } from "@skerry/kube";

/** Where a broker is, and how to get in. */
export interface Server {
  /** HOST:PORT of each node, with commas between. Free of credentials, and so fit for a log. */
  readonly address: string;
  readonly tls: boolean;
  readonly credential: { user: string; pass: string } | { token: string } | undefined;
  /** The authorities to trust, in PEM. Like `caFile`, it insists on TLS. */
  readonly ca?: string | undefined;
  readonly caFile?: string | undefined;
  /** The password of the user whom the URL names. */
  readonly passwordFile?: string | undefined;
  /** An nkey's, in place of any other credential. */
  readonly seed?: string | undefined;
}

/** Reads `nats://[user:password@]host[:port][,host[:port]]…`, or a token in place of both; `tls://` insists on TLS. */
export function parseServer(text: string): Server {
  const written = text.includes("://") ? text : `nats://${text}`;
  const [, start = "", hosts = ""] = /^(.*?:\/\/(?:.*@)?)(.*)$/s.exec(written) ?? [];
  const urls = hosts.split(",").map((host) => URL.parse(start + host));
  const [url] = urls;
  if (
    !url ||
    urls.some((each) => !each?.hostname) ||
    !["nats:", "tls:"].includes(url.protocol) ||
    /,\w+:\/\//.test(written)
  ) {
    throw new UserError("the address of NATS is not valid", "Write it as nats://[USER:PASSWORD@]HOST:PORT.");
  }
  const user = decodeURIComponent(url.username);
  const pass = decodeURIComponent(url.password);
  const token = user ? { token: user } : undefined;
  return {
    address: urls.map((each) => `${each?.hostname}:${each?.port || 4222}`).join(),
    tls: url.protocol === "tls:",
    credential: pass ? { user, pass } : token,
  };
}

export const authorityOf = ({ ca, caFile }: Server) => (caFile === undefined ? ca : readAuthorities(caFile));

export function credentialOf({ credential, passwordFile }: Server): Server["credential"] {
  if (passwordFile === undefined) return credential;
  // A user without a password reads as a token.
  if (!credential || !("token" in credential)) throw new Error("the URL must name a user, and no password");
  return { user: credential.token, pass: readPassword(passwordFile) };
}
