import { toReachPod } from "@skerry/api";
import {
  type Call,
  hasCode,
  type KubeconfigChoice,
  messageOf,
  refOf,
  unlessAway,
  UserError,
} from "@skerry/kube";
import { timeOf } from "../events/replay.ts";
import { withHub } from "../hub.ts";
import { findPods, type FoundPod, type Target, targetOf, toFindPods } from "../members/find-pods.ts";
import { Gaps, isAboutCaller } from "../members/gaps.ts";
import { containersOf, defaultContainerOf } from "../members/pod.ts";
import { prefixedLines } from "../members/prefixed-lines.ts";
import { withMembers } from "../members/reach.ts";
import { withOutput, type Write } from "../standard-output.ts";

/** Half of what the console lets one user hold open. */
const MAX_LOGS = 100;

export interface LogsOptions extends KubeconfigChoice {
  readonly namespace?: string;
  readonly selector?: string;
  readonly member?: string;
  readonly container?: string;
  readonly allContainers?: boolean;
  readonly follow?: boolean;
  readonly tail?: string;
  readonly since?: string;
  readonly previous?: boolean;
  readonly timestamps?: boolean;
}

interface Log extends FoundPod {
  readonly container: string;
}

export function logs(what: string | undefined, options: LogsOptions, interrupt: AbortSignal): Promise<void> {
  const query = queryOf(options, new Date());
  return withOutput({ endless: options.follow }, interrupt, (write, signal) =>
    withHub(options, (hub, ownNamespace, user) => {
      const namespace = options.namespace ?? ownNamespace;
      const target = targetFor(what, options.selector, namespace);
      return withMembers(
        { hub, user, purposes: toFindPods(namespace), only: options.member },
        signal,
        async (reach) => {
          const gaps = new Gaps(signal);
          const pods = await findPods(hub, reach.members, target, gaps, signal);
          const all = logsOf(pods, options);
          await Promise.all(
            pods.map(({ pod }) => reach.authorise(toReachPod("log", namespace, pod.metadata.name))),
          );

          // By what was asked, so that the output has one form however many pods there are.
          const merged = target.by !== "name" || options.allContainers;
          const prints = all.map((log) => {
            const name = [
              log.member,
              log.pod.metadata.name,
              ...(options.allContainers ? [log.container] : []),
            ].join("/");
            return print(log, query, merged ? `[${name}] ` : undefined, write, signal).catch(
              (error: unknown) => {
                if (merged) return gaps.add(name, error);
                if (isAboutCaller(error) || !hasCode(error, 400)) throw error;
                throw new UserError(
                  error.message,
                  `The pod's containers are: ${containersOf(log.pod).join(", ")}.`,
                );
              },
            );
          });
          await Promise.all(prints);
          gaps.throwIfAny();
        },
      );
    }),
  );
}

function targetFor(what: string | undefined, selector: string | undefined, namespace: string): Target {
  if (what !== undefined && selector === undefined) return targetOf(what, namespace);
  if (what === undefined && selector) return { by: "labels", selector, namespace };
  throw new UserError("logs needs either a name or a selector", "Give one of POD, KIND/NAME and -l LABELS.");
}

export function queryOf(
  { tail, since, follow, previous, timestamps }: LogsOptions,
  now: Date,
): Call["query"] {
  if (tail !== undefined && !/^(\d{1,15}|-1)$/.test(tail))
    throw new UserError(
      `--tail ${tail} is not a number of lines`,
      "Write one such as 100, or leave it out for all.",
    );
  const sinceTime = since === undefined ? undefined : timeOf(since, now).toISOString();
  return { tailLines: tail === "-1" ? undefined : tail, sinceTime, follow, previous, timestamps };
}

export function logsOf(pods: readonly FoundPod[], { allContainers, container }: LogsOptions): Log[] {
  const all = pods.flatMap((found) =>
    (allContainers ? containersOf(found.pod) : [container ?? defaultContainerOf(found.pod)]).map((name) => ({
      ...found,
      container: name,
    })),
  );
  if (all.length <= MAX_LOGS) return all;
  throw new UserError(
    `that is ${all.length} logs, and at most ${MAX_LOGS} are read at once`,
    "Narrow it down with --member, -l or -c.",
  );
}

async function print(
  { kube, pod, container }: Log,
  query: Call["query"],
  prefix: string | undefined,
  write: Write,
  signal: AbortSignal,
): Promise<void> {
  const path = `${await kube.pathOf(refOf(pod), signal)}/log`;
  const { body } = await unlessAway(
    kube,
    kube.transport.open(
      { path, query: { ...query, container }, ...(query?.["follow"] && { silenceMs: 0 }) },
      signal,
    ),
  );
  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      yield* body;
    } catch (error) {
      throw new UserError(`the log broke off: ${messageOf(error)}`, "Ask for the rest with --since.");
    }
  }
  for await (const chunk of prefix === undefined ? chunks() : prefixedLines(chunks(), Buffer.from(prefix)))
    await write(chunk);
}
