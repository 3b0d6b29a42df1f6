import { messageOf } from "@skerry/kube";
import type { FastifyInstance } from "fastify";
import type { Registry } from "prom-client";

/** Passes by returning, and fails by throwing the cause. */
export type Check = () => unknown;

/** Serves `/livez`, `/readyz` and `/metrics`. The first two answer as a Kubernetes component's do. */
export function serveProbes(
  server: FastifyInstance,
  readiness: Readonly<Record<string, Check>>,
  registry: Registry,
): void {
  const ping = () => undefined;

  for (const [route, checks] of Object.entries({ livez: { ping }, readyz: { ping, ...readiness } })) {
    server.get<{
      Params: { check?: string };
      Querystring: { verbose?: string; exclude?: string | string[] };
    }>(`/${route}/:check?`, async ({ params, query }, reply) => {
      const excluded = [query.exclude ?? []].flat();
      const chosen = Object.entries(checks).filter(([name]) =>
        params.check ? name === params.check : !excluded.includes(name),
      );
      reply.type("text/plain; charset=utf-8");
      if (params.check && chosen.length === 0) {
        return reply.code(404).send(`no such check; there are: ${Object.keys(checks).join(", ")}\n`);
      }
      const lines = await Promise.all(chosen.map(([name, check]) => verdictOf(name, check)));
      const passed = lines.every((line) => line.startsWith("[+]"));
      if (passed && query.verbose === undefined) return "ok";
      return reply
        .code(passed ? 200 : 500)
        .send(`${lines.join("")}${route} check ${passed ? "passed" : "failed"}\n`);
    });
  }
  server.get("/metrics", async (_request, reply) =>
    reply.type(registry.contentType).send(await registry.metrics()),
  );
}

async function verdictOf(name: string, check: Check): Promise<string> {
  try {
    await check();
    return `[+]${name} ok\n`;
  } catch (error) {
    return `[-]${name} failed: ${messageOf(error)}\n`;
  }
}
