import { type Command, Option } from "commander";
import { addSchedulingCommands } from "./scheduling-commands.ts";

/** The commands that act on a hub. Each is imported when it runs. */
export function addHubCommands(program: Command, signal: AbortSignal): void {
  program
    .option("--kubeconfig <file>", "the hub's kubeconfig (default: KUBECONFIG, then ~/.kube/config)")
    .option("--context <name>", "the hub's context in it (default: the current one)")
    .configureHelp({ showGlobalOptions: true });
  const andGlobal = <Options>(options: Options) => ({ ...program.opts(), ...options });

  program
    .command("init")
    .description("make a cluster a hub, or upgrade one")
    .action(async () => (await import("./commands/init.ts")).init(program.opts(), signal));

  program
    .command("join <name>")
    .description("add a member to the fleet, or update its address, credential and labels")
    .requiredOption(
      "--member-kubeconfig <file>",
      "an administrator's kubeconfig for the member; it is not kept",
    )
    .option("--member-context <name>", "the member's context in it (default: the current one)")
    .option(
      "--label <key=value>",
      "a label for policies to select by; may be repeated",
      (label, labels: string[] | undefined) => [...(labels ?? []), label],
    )
    .action(async (name, options) =>
      (await import("./commands/join.ts")).join(name, andGlobal(options), signal),
    );

  program
    .command("unjoin <name>")
    .description("remove a member, and leave its workloads running")
    .action(async (name) => (await import("./commands/unjoin.ts")).unjoin(name, program.opts(), signal));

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

  program
    .command("backup")
    .description("print the hub's objects, Secrets included, in a form that an empty hub accepts")
    .addOption(new Option("-o, --output <format>", "how to print").choices(["yaml", "json"]).default("yaml"))
    .option("--skip-groups <groups...>", "API groups to leave out, such as one that never answers")
    .action(async (options) => (await import("./commands/backup.ts")).backup(andGlobal(options), signal));

  addSchedulingCommands(program, signal);

  program
    .command("run <services...>")
    .description("run watcher, scheduler, dispatcher, sync, status, autoscaler, or all")
    .option("--nats <url>", "the bus, as nats://[USER:PASSWORD@]HOST:PORT (required)")
    .option("--events-nats <url>", "where events go, if not to --nats")
    .option(
      "--listen <host:port>",
      "where to serve /livez, /readyz and /metrics (default: a free loopback port)",
    )
    .option("--log-level <level>", "debug, info, warn or error (default: info)")
    .option(
      "--allow-urls <urls>",
      "the URL prefixes of the HTTP plug-ins that may be called, with commas between",
    )
    .option(
      "--max-withdrawals <count>",
      "how many workloads one edit may withdraw without approval (default: 100)",
    )
    .option(
      "--autoscale-period <duration>",
      "how long each HPA on the hub rests between rounds (default: 15s)",
    )
    .addHelpText("after", "\nEach flag is also an environment variable: --events-nats is SKERRY_EVENTS_NATS.")
    .action(async (names, options) =>
      (await import("./commands/run.ts")).run(names, andGlobal(options), signal),
    );
}
