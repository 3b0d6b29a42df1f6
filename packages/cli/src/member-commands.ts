import { type Command, Option } from "commander";

/** The commands that look into the members. Each is imported when it runs. */
export function addMemberCommands(program: Command, signal: AbortSignal): void {
  const andGlobal = <Options>(options: Options) => ({ ...program.opts(), ...options });

  program
    .command("get [kind] [name]")
    .description("show the members and Placements, or any kind on the hub")
    .option("-n, --namespace <name>", "the namespace (default: the context's)")
    .option("-A, --all-namespaces", "look in every namespace")
    .option("-l, --selector <labels>", "a label selector, such as region=eu")
    .addOption(new Option("-o, --output <format>", "how to print").choices(["json", "yaml", "wide"]))
    .action(async (kind, name, options) =>
      (await import("./commands/get.ts")).get(kind, name, andGlobal(options), signal),
    );
}
