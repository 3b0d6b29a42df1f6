import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { onTestFinished } from "vitest";

/** Another address for a server on loopback, which can be made to swallow what its clients send. */
export async function relayTo(serverUrl: string) {
  const target = new URL(serverUrl);
  const sockets: Socket[] = [];
  let swallowed: string | undefined;

  const relay = createServer((client) => {
    const server = connect(Number(target.port), target.hostname);
    for (const socket of [client, server]) sockets.push(socket.on("error", () => undefined));
    server.pipe(client);
    client.on("data", (data) =>
      swallowed === undefined ? server.write(data) : (swallowed += data.toString()),
    );
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });

  const url = Object.assign(new URL(serverUrl), { port: (relay.address() as AddressInfo).port });
  return { url: url.href, swallow: () => void (swallowed = ""), swallowed: () => swallowed };
}
