import { type Command, InvalidArgumentError, Option } from "commander";

const labFolder = () => new Option("--dir <folder>", "where the lab keeps its state").default(".skerry");

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

/** The commands of the fleet on one machine. */
export function addLabCommands(program: Command, signal: AbortSignal): void {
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
}
