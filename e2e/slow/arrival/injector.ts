import { once } from "node:events";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { createAuthority, issueCertificate } from "@skerry/pki";
import { onTestFinished } from "vitest";

export const base64 = (text) => Buffer.from(text).toString("base64");

/** An admission webhook that gives each Deployment a sidecar, unless it has one. */
export async function startInjector() {
  const authority = await createAuthority("injector");
  const server = createServer(
    await issueCertificate(authority, { name: "injector", hosts: ["127.0.0.1"] }),
    (incoming, outgoing) => {
      void json(incoming).then(({ apiVersion, kind, request }) => {
        const has = request.object.spec.template.spec.containers.some(({ name }) => name === "proxy");
        const patch = has
          ? []
          : [
              {
                op: "add",
                path: "/spec/template/spec/containers/-",
                value: { name: "proxy", image: "proxy:1" },
              },
            ];
        const response = {
          uid: request.uid,
          allowed: true,
          patchType: "JSONPatch",
          patch: base64(JSON.stringify(patch)),
        };
        outgoing
          .setHeader("content-type", "application/json")
          .end(JSON.stringify({ apiVersion, kind, response }));
      });
    },
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `https://127.0.0.1:${server.address().port}`, caBundle: base64(authority.cert) };
}
