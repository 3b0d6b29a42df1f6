import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { tokenAccess } from "./access.ts";
import { Transport } from "./transport.ts";

test("a call ends with its signal, even while the server has yet to shake hands", async () => {
  const silent = createServer((socket) => onTestFinished(() => void socket.destroy()));
  await once(silent.listen(0, "127.0.0.1"), "listening");
  const transport = new Transport(
    tokenAccess({ server: `https://127.0.0.1:${silent.address().port}` }, "token"),
  );
  onTestFinished(() => transport.close().finally(() => silent.close()));

  const patience = new AbortController();
  const call = transport.request({ path: "/readyz" }, patience.signal);
  await once(silent, "connection");
  patience.abort(new Error("out of patience"));
  await expect(call).rejects.toThrow("out of patience");
});
