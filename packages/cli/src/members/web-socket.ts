import type { Socket } from "node:net";
import type { Call, Kube } from "@skerry/kube";
import { WebSocket } from "ws";

/**
 * Opens a WebSocket to an API server. `ws` writes and checks the handshake, and the Kube's transport carries it,
 * so the credential, the authority, the server's name and the proxy are those of any other call.
 * It comes paused, so that no message is missed.
 */
export function openWebSocket(
  kube: Kube,
  call: Call,
  protocol: string,
  signal: AbortSignal,
): Promise<WebSocket> {
  return new Promise((resolve, reject) => {
    const socket = new WebSocket("ws://unused.invalid", protocol, {
      perMessageDeflate: false,
      // The request waits for a connection that never comes, and is told of its answer instead.
      createConnection: () => undefined as unknown as Socket,
      finishRequest(request) {
        const handshake = Object.entries(request.getHeaders())
          .filter(([name]) => name.startsWith("sec-websocket-"))
          .map(([name, value]) => [name, String(value)] as const);
        kube.transport
          .upgrade(call, Object.fromEntries(handshake), signal)
          .then(
            ({ headers, socket: upgraded }) =>
              request.emit("upgrade", { headers }, upgraded, Buffer.alloc(0)),
            reject,
          );
      },
    });
    socket.on("error", reject).once("open", () => {
      socket.pause();
      resolve(socket);
    });
  });
}
