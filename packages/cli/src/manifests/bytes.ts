import { constants, createReadStream, openSync } from "node:fs";
import { Socket } from "node:net";
import { addAbortSignal, type Readable } from "node:stream";
import { UserError } from "@skerry/kube";
import { type File, unreadable } from "./files.ts";
import { type Budget, MAX_BYTES, PASS_LESS } from "./limits.ts";

/** Stops at the first chunk past the limit, since a pipe or a device may never end. */
export async function readBytes(file: File, budget: Budget, signal: AbortSignal): Promise<Buffer> {
  const chunks: Buffer[] = [];
  try {
    const stream: AsyncIterable<Buffer> = addAbortSignal(signal, open(file));
    for await (const chunk of stream) {
      budget.bytes -= chunk.length;
      if (budget.bytes < 0) break;
      chunks.push(chunk);
    }
  } catch (error) {
    signal.throwIfAborted();
    unreadable(file.name)(error);
  }
  if (budget.bytes < 0) {
    throw new UserError(`${file.name}: the input is over ${MAX_BYTES / 2 ** 20} MiB in all`, PASS_LESS);
  }
  return Buffer.concat(chunks);
}

function open({ name, type }: File): Readable {
  if (type === "stdin") return process.stdin;
  if (type === "file") return createReadStream(name);
  // Read as a file, a silent pipe would block a thread that no signal can free.
  return new Socket({ fd: openSync(name, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
}
