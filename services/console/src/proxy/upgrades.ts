import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { FastifyInstance } from "fastify";

const upgradable = new WeakSet<IncomingMessage>();

/** Whether the request's connection is free to become a WebSocket. */
export const asksForWebSocket = (request: IncomingMessage): boolean =>
  upgradable.has(request) && request.headers.upgrade?.toLowerCase() === "websocket";

/**
 * Node takes a request that asks for an upgrade away from the server. This gives it back to the routes, so
 * that it is authenticated and refused as any other is. A route that takes no upgrade answers, and hangs up.
 */
export function routeUpgrades(server: FastifyInstance): void {
  const sockets = new Set<Socket>();
  server.server.on("upgrade", (request: IncomingMessage, socket: Socket) => {
    upgradable.add(request);
    sockets.add(socket);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.assignSocket(socket);
    response.once("finish", () => socket.destroySoon());
    socket
      .on("error", () => socket.destroy())
      .on("end", () => socket.destroy())
      .on("drain", () => response.emit("drain"))
      .on("close", () => sockets.delete(socket))
      // A client sends nothing before it is answered, and only by reading is it seen to leave.
      .resume();
    server.routing(request, response);
  });
  server.addHook("preClose", async () => sockets.forEach((socket) => socket.destroy()));
}
