/** Gives commands a Kube for each member: through the console where there is one, and otherwise directly. */
import { Cluster, clusters, isPull, type toReachPod } from "@skerry/api";
import {
  type Access,
  hasCode,
  Kube,
  KindNotServed,
  messageOf,
  unlessAborted,
  UserError,
  valueAt,
} from "@skerry/kube";
import { childOf, connectMember, readHub, timedChildOf } from "@skerry/runtime";
import * as z from "zod";
import { consoleAccess } from "../console-access.ts";
import { chosen, namesOf } from "../fleet.ts";
import { warn } from "../output.ts";

const CONSOLE_MS = 5000;
/** For a user who has no other way to the members. */
const ONLY_ROUTE_MS = 30_000;
const Names = z.object({ names: z.array(z.string().regex(/^[a-z0-9-]+$/)) });

export interface Member {
  readonly name: string;
  /** Rejects if the hub holds no credential for it. */
  readonly kube: Promise<Kube>;
}

export interface Reach {
  /** By name. */
  readonly members: readonly Member[];
  /** Throws unless the hub allows it. To be called before a log is read or a command is run. */
  authorise(right: ReturnType<typeof toReachPod>): Promise<void>;
}

/** What the user is going to list, which is their claim to the members' names. */
export interface Purpose {
  readonly group: string;
  readonly resource: string;
  readonly namespace: string | undefined;
}

export interface Request {
  readonly hub: Kube;
  readonly user: Access;
  /** Any one will do. */
  readonly purposes: readonly Purpose[];
  /** The value of `--member`. */
  readonly only: string | undefined;
}

export async function withMembers<Result>(
  request: Request,
  signal: AbortSignal,
  work: (reach: Reach) => Promise<Result>,
): Promise<Result> {
  const reach = await chooseRoute(request, signal);
  try {
    return await work(reach);
  } finally {
    await Promise.allSettled(reach.members.map(async ({ kube }) => (await kube).close()));
  }
}

async function chooseRoute(request: Request, signal: AbortSignal): Promise<Reach> {
  const access = await consoleAccess(request.hub, request.user, signal);
  if (!access) return (await directly(request, undefined, signal)) ?? refuse(undefined);

  const troubleOf = (error: unknown) => {
    if (signal.aborted || hasCode(error, 400, 403)) throw error;
    return `the console at ${access.endpoint.server} is of no use: ${messageOf(error)}`;
  };
  const late = new Error(`no answer in ${CONSOLE_MS / 1000} s`);
  const asking = childOf(signal);
  const soon = timedChildOf(asking.signal, CONSOLE_MS, late);
  const naming = namesFrom(access, request.purposes, asking.signal);
  try {
    await unlessAborted(naming, soon.signal);
  } catch (error) {
    const direct = await directly(request, { access, trouble: troubleOf(error) }, signal);
    if (direct) return direct;
    if (error === late) warn(`the console at ${access.endpoint.server} is slow; waiting for it`);
    await naming.catch((last: unknown) => refuse(troubleOf(last)));
  } finally {
    asking.abort();
  }
  // The console asks the hub itself, about every request.
  return {
    members: chosen(await naming, request.only).map((name) => through(access, name)),
    authorise: async () => {},
  };
}

/** @param trouble What is wrong with the console, if the hub names one. */
function refuse(trouble: string | undefined): never {
  throw new UserError(
    `${trouble ?? "the hub names no console"}, and you may not read the members' credentials`,
    trouble
      ? "Try again, or ask an administrator of the hub to run `skerry doctor`."
      : "Ask an administrator of the hub to run the console, and to name it with `skerry init --console-url`.",
  );
}

function through(access: Access, name: string): Member {
  const server = `${access.endpoint.server.replace(/\/$/, "")}/api/v1/members/${name}/proxy`;
  return { name, kube: Promise.resolve(new Kube({ ...access, endpoint: { ...access.endpoint, server } })) };
}

async function namesFrom(
  access: Access,
  purposes: readonly Purpose[],
  signal: AbortSignal,
): Promise<string[]> {
  const kube = new Kube(access);
  try {
    let refusal: unknown;
    for (const purpose of purposes) {
      const call = { path: "/api/v1/member-names", query: { ...purpose }, silenceMs: ONLY_ROUTE_MS };
      try {
        return Names.parse(await kube.transport.request(call, signal)).names;
      } catch (error) {
        if (!hasCode(error, 400, 403)) throw error;
        refusal = error;
      }
    }
    throw refusal;
  } finally {
    await kube.close();
  }
}

/**
 * Undefined if the user may not go this way.
 * A pull member is still asked through the console, which is the only way to it, and may just have been slow.
 *
 * @param failed The console and what is wrong with it, if the hub names one.
 */
async function directly(
  { hub, only }: Request,
  failed: { readonly access: Access; readonly trouble: string } | undefined,
  signal: AbortSignal,
): Promise<Reach | undefined> {
  const listed = await hub.list(clusters, signal).catch(async (error: unknown) => {
    if (error instanceof KindNotServed) await readHub(hub, signal);
    if (!hasCode(error, 403)) throw error;
  });
  if (!listed) return undefined;
  const fleet = Cluster.array().parse(listed);
  const names = chosen(namesOf(fleet), only);
  const asked = fleet.filter(({ metadata }) => names.includes(metadata.name));
  const pulling = namesOf(asked.filter(isPull));
  const members = asked.map((cluster) =>
    failed && isPull(cluster)
      ? through(failed.access, cluster.metadata.name)
      : { name: cluster.metadata.name, kube: connectMember(hub, cluster, signal) },
  );

  const direct = members.filter(({ name }) => !failed || !pulling.includes(name));
  const outcomes = await Promise.allSettled(direct.map(({ kube }) => kube));
  if (
    outcomes.length > 0 &&
    outcomes.every((outcome) => outcome.status === "rejected" && hasCode(outcome.reason, 403))
  )
    return undefined;
  if (failed && direct.length > 0) warn(`${failed.trouble}; going to the members directly`);
  return { members, authorise: (right) => requireOnHub(hub, right, signal) };
}

async function requireOnHub(
  hub: Kube,
  right: ReturnType<typeof toReachPod>,
  signal: AbortSignal,
): Promise<void> {
  const apiVersion = "authorization.k8s.io/v1";
  const body = { apiVersion, kind: "SelfSubjectAccessReview", spec: { resourceAttributes: right } };
  const path = `/apis/${apiVersion}/selfsubjectaccessreviews`;
  if (
    valueAt(await hub.transport.request({ method: "POST", path, body }, signal), "status", "allowed") === true
  )
    return;
  throw new UserError(
    right.subresource
      ? `you may not ${right.verb} pods/${right.subresource} in the namespace ${right.namespace} on the hub`
      : "the pods of a system namespace are for those who may do everything on the hub",
    "Ask an administrator of the hub for a role with that right.",
  );
}
