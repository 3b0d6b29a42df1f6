/** How a command in a container is spoken to over a WebSocket: each message begins with its channel. */
export const EXEC_PROTOCOL = "v5.channel.k8s.io";

/** `close` carries the number of the channel that has ended. */
export const CHANNEL = { stdin: 0, stdout: 1, stderr: 2, status: 3, resize: 4, close: 255 } as const;

export const frameOf = (channel: number, data: Buffer | string): Buffer =>
  Buffer.concat([Buffer.of(channel), Buffer.from(data)]);
