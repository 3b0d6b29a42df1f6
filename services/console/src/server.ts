import files from "@fastify/static";
import swagger from "@fastify/swagger";
import { messageOf, Unreachable } from "@skerry/kube";
import type { Host } from "@skerry/runtime";
import type { FastifyInstance } from "fastify";
import { jsonSchemaTransform, serializerCompiler, validatorCompiler } from "fastify-type-provider-zod";
import { Caller } from "./access/caller.ts";
import { Reviews } from "./access/reviews.ts";
import { failureOf } from "./failure.ts";
import { routeUpgrades } from "./proxy/upgrades.ts";
import { Refusal, unavailable, wrongField } from "./refusal.ts";
import { eventRoutes } from "./routes/events.ts";
import { fleetRoutes } from "./routes/fleet.ts";
import { proxyRoutes } from "./routes/proxy.ts";
import { workloadRoutes } from "./routes/workloads.ts";
import type { Sessions } from "./session.ts";
import { Streams } from "./streams.ts";

/** The page runs no code and loads nothing but its own files, whatever text it is given to show. */
const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "referrer-policy": "no-referrer",
  "cache-control": "no-store",
};

const ABOUT = {
  openapi: "3.1.0",
  info: {
    title: "Skerry",
    version: "v1",
    description: "The fleet, as far as the hub's RBAC lets the caller read it.",
  },
  components: {
    securitySchemes: {
      token: { type: "http", scheme: "bearer", description: "Any token that the hub accepts." },
    },
  },
} as const;

export interface Parts {
  readonly host: Host;
  readonly sessions: Sessions;
  readonly page: string;
}

export async function serveConsole(root: FastifyInstance, { host, sessions, page }: Parts): Promise<void> {
  const reviews = new Reviews(host.hub);
  const backend = { sessions, streams: new Streams(host) };
  routeUpgrades(root);

  // A plug-in, so that none of this reaches the probes.
  await root.register(async (server) => {
    server.setValidatorCompiler(validatorCompiler).setSerializerCompiler(serializerCompiler);
    server.addHook("onRequest", async (_request, reply) => void reply.headers(HEADERS));
    server.setErrorHandler((error, request, reply) => {
      const failure = failureOf(
        error instanceof Unreachable ? unavailable("the hub does not answer") : error,
      );
      if (!failure && !request.raw.destroyed)
        host.log.error({ route: request.routeOptions.url }, messageOf(error));
      if (failure?.code === 401) reply.header("www-authenticate", "Bearer");
      if (failure?.code === 429 || failure?.code === 503) reply.header("retry-after", "1");
      return reply
        .code(failure?.code ?? 500)
        .send(
          failure ?? { code: 500, message: "the console has failed", nextStep: "Its log has the cause." },
        );
    });
    server.setNotFoundHandler(({ method }) => {
      throw new Refusal(404, `there is no such route for ${method}`, "See /api/openapi.json.");
    });

    await server.register(swagger, {
      openapi: { ...ABOUT, security: [{ token: [] }] },
      transform: jsonSchemaTransform,
    });
    server.get("/api/openapi.json", { schema: { hide: true } }, () => server.swagger());
    await server.register(files, {
      root: page,
      cacheControl: false,
      setHeaders(reply, path) {
        // Their names change with their content.
        if (!path.endsWith(".html")) reply.header("cache-control", "max-age=31536000, immutable");
      },
    });

    await server.register(
      async (api) => {
        api.decorateRequest("caller");
        api.addHook("onRequest", async (request) => {
          request.caller = await Caller.of(request.headers.authorization, reviews);
          // Ignored, it would leave its sender with more rights than they meant to use.
          const as = Object.keys(request.headers).find((name) => name.startsWith("impersonate-"));
          if (as) throw wrongField(as, "the console impersonates nobody", "Use that user's own credential.");
        });
        for (const add of [fleetRoutes, workloadRoutes, eventRoutes, proxyRoutes])
          add(api.withTypeProvider(), backend);
      },
      { prefix: "/api/v1" },
    );
  });
}
