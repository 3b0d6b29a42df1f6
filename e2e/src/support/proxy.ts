import { once } from "node:events";
import { createServer } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

/** An HTTP proxy on loopback that tunnels to one port and nowhere else, and can cut its connections. */
export async function startProxy(server: string) {
  const { host, port } = new URL(server);
  const sockets = new Set<Socket>();
  const proxy = {
    url: "",
    tunnels: 0,
    cut: () => sockets.forEach((socket) => socket.destroy()),
    close() {
      proxy.cut();
      listener.close();
    },
  };
  const listener = createServer().on("connect", (request, client: Socket) => {
    if (request.url !== host) return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    proxy.tunnels++;
    const upstream = connect(Number(port), "127.0.0.1", () => {
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      client.pipe(upstream).pipe(client);
    });
    for (const socket of [client, upstream]) {
      sockets.add(socket.on("error", () => client.destroy()).on("close", () => sockets.delete(socket)));
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  proxy.url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return proxy;
}
