import { setMaxListeners } from "node:events";
import { Command, InvalidArgumentError, Option } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { addHubCommands } from "./hub-commands.ts";

const interrupt = new AbortController();
const { signal } = interrupt;
setMaxListeners(0, signal);
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => interrupt.abort());

// Each command is imported when it runs, so that one starts without the code of the others.
const program = new Command("skerry")
  .description("Makes many Kubernetes clusters behave as one.")
  .version(manifest.version)
  .showHelpAfterError("Add --help for the usage.");

addHubCommands(program, signal);

const labFolder = () => new Option("--dir <folder>", "where the lab keeps its state").default(".skerry");

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

program
  .command("up")
  .description("start a fleet on this machine")
  .addOption(labFolder())
  .option("--clusters <count>", "how many members (default: 3)", count)
  .option("--split", "run each service in a process of its own")
  .option("--detach", "return when the members are joined and Ready")
  .option("--bare", "give members no controllers and no nodes")
  .addOption(new Option("--real-nodes").hideHelp())
  .action(async (options) => (await import("./commands/up.ts")).up(options, signal));

program
  .command("down")
  .description("stop the fleet on this machine, and keep its state")
  .addOption(labFolder())
  .action(async (options) => (await import("./commands/down.ts")).down(options, signal));

const lab = program.command("lab").description("stop or start one part of the fleet on this machine");

lab
  .command("stop <name>")
  .description("stop hub, nats, a member or a service")
  .option("--kill", "use SIGKILL")
  .addOption(labFolder())
  .action(async (name, options) => (await import("./commands/lab.ts")).stop(name, options, signal));

lab
  .command("start <name>")
  .description("start a part again")
  .option("--wipe", "empty its storage first")
  .addOption(labFolder())
  .action(async (name, options) => (await import("./commands/lab.ts")).start(name, options, signal));

lab
  .command("simulate <member>", { hidden: true })
  .description("run a member's simulated nodes")
  .action(async (name) => (await import("./commands/lab.ts")).simulate(name, program.opts(), signal));

try {
  await program.parseAsync();
} catch (error) {
  const { reportFailure } = await import("./failure.ts");
  process.exitCode = signal.aborted ? 130 : reportFailure(error);
}
