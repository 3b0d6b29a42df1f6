import { setMaxListeners } from "node:events";
import { newProgram } from "./program.ts";

const interrupt = new AbortController();
const { signal } = interrupt;
setMaxListeners(0, signal);
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());

const program = newProgram(signal);
const [first, ...words] = process.argv.slice(2);

try {
  // The words are half a command line, which must not be parsed as a whole one.
  if (first === "__complete") await (await import("./commands/completion.ts")).complete(program, words);
  else await program.parseAsync();
} catch (error) {
  const { reportFailure } = await import("./failure.ts");
  process.exitCode = signal.aborted ? 130 : reportFailure(error);
}
