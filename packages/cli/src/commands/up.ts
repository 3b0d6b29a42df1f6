import { attendLab, type LabDescription, quoted, startLab } from "@skerry/lab";
import { thisCommand } from "./lab.ts";

export interface UpOptions {
  readonly dir: string;
  readonly clusters?: number;
  readonly split?: boolean;
  readonly detach?: boolean;
  readonly bare?: boolean;
  readonly pull?: number;
  readonly realNodes?: boolean;
  readonly nodes?: number;
  readonly sameRanges?: boolean;
  readonly dualStack?: boolean;
  readonly machines?: boolean;
  readonly azure?: boolean;
}

/** Progress goes to stderr. Nothing goes to stdout until the lab is ready, so a script can wait for that. */
export async function up(options: UpOptions, signal: AbortSignal): Promise<void> {
  // A reader that leaves, as `head` does, would otherwise end the command and leave half a lab running.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => undefined);
  const report = (progress: string) => console.error(progress);
  const lab = await startLab({ ...options, skerry: thisCommand(), report }, signal);
  console.log(summaryOf(lab, options));
  if (!options.detach) await attendLab(lab.dir, report, signal);
}

function summaryOf(lab: LabDescription, { bare, detach }: UpOptions): string {
  return [
    `The lab is up: ${["hub", ...lab.members].join(", ")}.`,
    bare
      ? "The members are bare API servers, with no controllers and no nodes."
      : lab.network
        ? "The nodes are real and reach no registry: give them images with `skerry lab load ARCHIVE`."
        : "The control planes and NATS are real. Only the nodes are simulated: pods become Ready, but no container runs.",
    "",
    `  export KUBECONFIG=${quoted(lab.kubeconfig)}`,
    `  ${quoted(lab.kubectl ?? "kubectl")} get clusters`,
    "",
    `The console, signed in: ${lab.consoleUrl}/#token=${lab.consoleToken}`,
    `Logs are in ${lab.logs}.`,
    detach ? `Stop it with: skerry down --dir ${quoted(lab.dir)}` : "Stop it with Ctrl-C.",
  ].join("\n");
}
