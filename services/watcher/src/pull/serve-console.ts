/** Answers the console's requests, which come as HTTP through tunnels, with the agent's own credential. */
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { pipeline } from "node:stream/promises";
import { ApiError, type Call, handshakeOf, type Kube, messageOf, switchingOf } from "@skerry/kube";
import { type AgentContext, childOf, readMembership } from "@skerry/runtime";
import { passageOf } from "./passage.ts";

export async function serveConsole(agent: AgentContext, signal: AbortSignal): Promise<void> {
  const kube = await agent.connect();
  /** This hub's RBAC has no say in a cluster that has since joined another. */
  const admit = async (request: IncomingMessage, wanted: "read" | "exec", scope: AbortSignal) => {
    const call = callOf(request, wanted);
    await readMembership(agent, scope);
    return call;
  };
  const lifetimeOf = (stream: Duplex | ServerResponse) => {
    const scope = childOf(signal);
    stream.once("close", () => scope.abort());
    return scope.signal;
  };

  // The console closes what it no longer needs, and a tunnel notices a console that has died.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const scope = lifetimeOf(response);
    admit(request, "read", scope)
      .then((call) => read(kube, call, response, scope))
      .catch((error: unknown) => {
        if (response.headersSent) return void response.destroy();
        const status = statusOf(error);
        response.writeHead(status.code, { "content-type": "application/json" }).end(JSON.stringify(status));
      });
  }).on("upgrade", (request: IncomingMessage, tunnel: Duplex) => {
    const scope = lifetimeOf(tunnel);
    admit(request, "exec", scope)
      .then((call) => kube.transport.upgrade(call, handshakeOf(request.headers), scope))
      .then(
        ({ headers, socket }) => {
          tunnel.write(switchingOf(headers));
          tunnel.once("close", () => socket.destroy());
          socket.once("error", () => tunnel.destroy());
          tunnel.pipe(socket).pipe(tunnel);
        },
        (error: unknown) => {
          const status = statusOf(error);
          const head = `HTTP/1.1 ${status.code} Refused\r\ncontent-type: application/json\r\nconnection: close`;
          tunnel.end(`${head}\r\n\r\n${JSON.stringify(status)}`);
        },
      );
  });
  await agent.accept((tunnel) => server.emit("connection", tunnel), signal);
}

function callOf({ method, url = "", headers }: IncomingMessage, wanted: "read" | "exec"): Call {
  const [path = "", ...search] = url.split("?");
  if (method !== "GET" || passageOf(path) !== wanted)
    throw new ApiError(403, { reason: "Forbidden", message: "the member's agent passes no such request on" });
  const given = new URLSearchParams(search.join("?"));
  const query = Object.fromEntries([...given.keys()].map((name) => [name, given.getAll(name)]));
  // The console knows how long each may be silent.
  return { path, query, accept: headers.accept, silenceMs: 0 };
}

async function read(kube: Kube, call: Call, response: ServerResponse, signal: AbortSignal): Promise<void> {
  const { headers, body } = await kube.transport.open(call, signal);
  response.writeHead(200, { "content-type": String(headers["content-type"]) }).flushHeaders();
  await pipeline(body, response);
}

function statusOf(error: unknown) {
  const { code, reason, details } = error instanceof ApiError ? error : new ApiError(502, undefined);
  return {
    apiVersion: "v1",
    kind: "Status",
    status: "Failure",
    code,
    reason,
    details,
    message: messageOf(error),
  };
}
