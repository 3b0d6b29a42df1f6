import { once } from "node:events";
import { request } from "node:http";
import { Duplex, PassThrough } from "node:stream";
import { fastify } from "fastify";
import { expect, onTestFinished, test } from "vitest";
import { handshakeOf } from "@skerry/kube";
import { splice } from "./relay.ts";
import { asksForWebSocket, routeUpgrades } from "./upgrades.ts";

const { signal } = new AbortController();

test("of a caller's headers, only the handshake's are passed on", () => {
  const headers = {
    authorization: "Bearer x",
    "impersonate-user": "root",
    cookie: "a",
    "sec-websocket-key": "k",
  };
  expect(handshakeOf(headers)).toEqual({ "sec-websocket-key": "k" });
});

test("a caller who takes nothing holds the member back, and is then dropped", async () => {
  let chunks = 0;
  const member = new Duplex({
    read() {
      chunks++;
      this.push(Buffer.alloc(2 ** 16));
    },
    write: (_chunk, _encoding, done) => done(),
  });
  const caller = new Duplex({ read() {}, write() {} });

  await expect(splice({ headers: {}, socket: member }, caller, signal, 20)).rejects.toThrow("took nothing");
  expect([chunks < 5, caller.destroyed, member.destroyed]).toEqual([true, true, true]);
});

test("an upgrade passes the server's hooks, is refused in their words, and does not hold up a shutdown", async () => {
  const server = fastify({ forceCloseConnections: true });
  onTestFinished(() => server.close());
  routeUpgrades(server);
  server.addHook("onRequest", async ({ headers }, reply) =>
    headers.authorization ? undefined : reply.code(401).send("who?"),
  );
  server.get("/", async ({ raw }, reply) => {
    if (!asksForWebSocket(raw)) return "plain";
    reply.hijack();
    await splice({ headers: {}, socket: new PassThrough() }, raw.socket, signal);
  });
  const url = await server.listen({ host: "127.0.0.1", port: 0 });
  const ask = (headers) =>
    request(url, { headers: { connection: "upgrade", upgrade: "websocket", ...headers } }).end();
  const answerTo = async (headers) => {
    const [response] = await once(ask(headers), "response");
    return [response.statusCode, (await response.toArray()).join("")];
  };

  expect(await answerTo({})).toEqual([401, "who?"]);
  expect(await answerTo({ authorization: "x", upgrade: "h2c" })).toEqual([200, "plain"]);
  const [, socket] = await once(ask({ authorization: "x" }), "upgrade");
  socket.write("echo");
  expect(String((await once(socket, "data"))[0])).toBe("echo");
  await Promise.all([server.close(), once(socket, "close")]);
});
