/** The commands of a simulated container. None starts a process or touches a file. */

export interface Surroundings {
  readonly hostname: string;
  readonly input: AsyncIterable<Buffer>;
  /** Absent with no terminal. */
  readonly size: Promise<{ readonly Width: number; readonly Height: number }> | undefined;
  readonly write: (stream: "stdout" | "stderr", data: Buffer | string) => Promise<void>;
}

const KNOWN = "echo, cat, hostname, stty size, true, false, exit CODE, and sh -c with one of these";

/** Returns the exit code. */
export async function runCommand(words: readonly string[], surroundings: Surroundings): Promise<number> {
  const { hostname, input, size, write } = surroundings;
  const [program, ...args] = words;
  const say = (line: string) => write("stdout", `${line}\n`).then(() => 0);

  if (program === "sh" && args[0] === "-c" && args[1])
    return runCommand(args[1].trim().split(/\s+/), surroundings);
  if (program === "echo") return say(args.join(" "));
  if (program === "hostname") return say(hostname);
  if (program === "true" || program === "false") return Number(program === "false");
  if (program === "exit" && /^\d{1,3}$/.test(args.join())) return Number(args[0]) % 256;
  if (program === "stty" && args.join() === "size" && size)
    return size.then(({ Height, Width }) => say(`${Height} ${Width}`));
  if (program === "cat" && args.length === 0) {
    for await (const chunk of input) await write("stdout", chunk);
    return 0;
  }
  await write("stderr", `${words.join(" ")}: a simulated container runs only ${KNOWN}\n`);
  return 127;
}
