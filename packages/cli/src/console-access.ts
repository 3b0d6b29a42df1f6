import { CONSOLE_ADDRESS, ConsoleAddress } from "@skerry/api";
import { type Access, hasCode, type Kube, proveCertificate } from "@skerry/kube";

/** How the hub's user reaches its console, as the same user. Undefined if the hub names none. */
export async function consoleAccess(
  hub: Kube,
  user: Access,
  signal: AbortSignal,
): Promise<Access | undefined> {
  const stored = await hub.get(CONSOLE_ADDRESS, signal).catch((error: unknown) => {
    // The right to read it comes with it.
    if (!hasCode(error, 403)) throw error;
  });
  const address = ConsoleAddress.safeParse(stored?.["data"]).data;
  if (!address) return undefined;

  return {
    endpoint: { server: address.url, ca: address.ca },
    async credential(scope) {
      const { cert, key, headers, expiresAt } = await user.credential(scope);
      // An API server, too, goes by the certificate where there are both.
      if (!cert || !key) return { headers, expiresAt };
      const proof = await proveCertificate({ cert, key }, address.url, new Date());
      return { ...proof, headers: { ...headers, ...proof.headers } };
    },
  };
}
