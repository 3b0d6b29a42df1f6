/** The server's side of v5.channel.k8s.io. */
import { PassThrough } from "node:stream";
import { CHANNEL, frameOf, messageOf } from "@skerry/kube";
import type { WebSocket } from "ws";
import * as z from "zod";
import { runCommand, type Surroundings } from "./commands.ts";

const Size = z.object({ Width: z.number(), Height: z.number() });
const UNKNOWN = { Width: 0, Height: 0 };

export async function serveExec(socket: WebSocket, hostname: string, query: URLSearchParams): Promise<void> {
  const send = (channel: number, data: Buffer | string) =>
    new Promise<void>((resolve) => socket.send(frameOf(channel, data), () => resolve()));
  const hasTerminal = query.has("tty");

  const input = new PassThrough().on("drain", () => socket.resume());
  if (!query.has("input")) input.end();
  socket.on("error", () => socket.terminate()).on("close", () => input.end());
  const size = new Promise<Buffer>((resolve) => {
    socket.on("message", (frame: Buffer) => {
      const [channel, data] = [frame[0], frame.subarray(1)];
      if (channel === CHANNEL.resize) resolve(data);
      if (channel === CHANNEL.close && data[0] === CHANNEL.stdin) input.end();
      if (channel === CHANNEL.stdin && input.writable && !input.write(data)) socket.pause();
    });
  });

  const surroundings: Surroundings = {
    hostname,
    input,
    size: hasTerminal
      ? size.then((data) => Size.parse(JSON.parse(data.toString()))).catch(() => UNKNOWN)
      : undefined,
    // A terminal has one stream of output.
    write: (stream, data) => send(CHANNEL[hasTerminal ? "stdout" : stream], data),
  };
  const status = await runCommand(query.getAll("command"), surroundings).then(statusOf, (error: unknown) => ({
    status: "Failure",
    message: messageOf(error),
  }));
  await send(CHANNEL.status, JSON.stringify(status));
  input.destroy();
  socket.resume();
  socket.close(1000);
}

function statusOf(code: number) {
  if (code === 0) return { status: "Success" };
  return {
    status: "Failure",
    reason: "NonZeroExitCode",
    message: `command terminated with non-zero exit code: ${code}`,
    details: { causes: [{ reason: "ExitCode", message: String(code) }] },
  };
}
