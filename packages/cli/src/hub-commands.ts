import { type Command, Option } from "commander";
import { addMemberCommands } from "./member-commands.ts";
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
    .option(
      "--events-url <url>",
      "where `skerry events` is to read, with a reader's credential (or SKERRY_EVENTS_URL)",
    )
    .option(
      "--events-ca-file <file>",
      "the authority of that broker's certificate, if the system's will not do",
    )
    .option("--console-url <url>", "where commands are to find the console (or SKERRY_CONSOLE_URL)")
    .option("--console-ca-file <file>", "the authority of its certificate, if the system's will not do")
    .action(async (options) => (await import("./commands/init.ts")).init(andGlobal(options), signal));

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

  addMemberCommands(program, signal);

  program
    .command("events [kind/name]")
    .description("follow what Skerry decides and does, or replay it")
    .option("--since <when>", "begin a duration ago, such as 10m, or at a time, such as 2030-01-01T12:00:00Z")
    .addOption(
      new Option("--from-sequence <number>", "begin with this event of the stream").conflicts("since"),
    )
    .option("--no-follow", "end with the last stored event, and begin with the first unless told otherwise")
    .option(
      "--type <types>",
      "only these types or areas, with commas between, such as cluster,object.refused",
    )
    .option("-n, --namespace <name>", "only about objects in this namespace")
    .option("--member <name>", "only about this member")
    .option("--events-url <url>", "where to read (default: SKERRY_EVENTS_URL, then what the hub holds)")
    .option("--events-ca-file <file>", "the authority of the broker's certificate (or SKERRY_EVENTS_CA_FILE)")
    .addOption(new Option("-o, --output <format>", "one CloudEvent on each line").choices(["json"]))
    .addHelpText("after", "\nGiven a URL it does not ask the hub, so write KIND in full and in the singular.")
    .action(async (what, options) =>
      (await import("./commands/events.ts")).events(what, andGlobal(options), signal),
    );

  program
    .command("doctor")
    .description("check the hub, bus, services, members, credentials and versions, and say how to mend each")
    .addOption(new Option("-o, --output <format>", "how to print").choices(["json", "yaml"]))
    .action(async (options) => (await import("./commands/doctor.ts")).doctor(andGlobal(options), signal));

  program
    .command("backup")
    .description("print the hub's objects, Secrets included, in a form that an empty hub accepts")
    .addOption(new Option("-o, --output <format>", "how to print").choices(["yaml", "json"]).default("yaml"))
    .option("--skip-groups <groups...>", "API groups to leave out, such as one that never answers")
    .action(async (options) => (await import("./commands/backup.ts")).backup(andGlobal(options), signal));

  addSchedulingCommands(program, signal);

  program
    .command("run <services...>")
    .description(
      "run watcher, scheduler, dispatcher, sync, status, autoscaler, console, or all of those; or gatekeeper",
    )
    .option("--nats <url>", "the bus, as nats://[USER:PASSWORD@]HOST:PORT (required)")
    .option("--events-nats <url>", "where events go, if not to --nats")
    .option("--nats-ca-file <file>", "insist on TLS to both, and trust these authorities")
    .option("--nats-password-file <file>", "the password of the user in --nats")
    .option("--events-nats-password-file <file>", "the password of the user in --events-nats")
    .option("--nats-replicas <count>", "how many nodes of NATS keep each stream (default: 1)")
    .option(
      "--events-max-age <duration>",
      "how long events are kept (default: as the stream has it, at first 168h)",
    )
    .option(
      "--listen <host:port>",
      "where to serve /livez, /readyz, /metrics and the console (default: a free loopback port)",
    )
    .option("--tls-cert-file <file>", "serve HTTPS there, with this certificate")
    .option("--tls-key-file <file>", "the certificate's key")
    .option("--nats-accounts-file <file>", "gatekeeper: where to write the pull members' accounts")
    .option("--nats-pid-file <file>", "gatekeeper: the pid_file of the broker that includes them")
    .option(
      "--nats-watch-files <files>",
      "gatekeeper: reload the broker when these change too, with commas between",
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
