import { messageOf, UserError } from "@skerry/kube";
import { findClusterPrograms } from "./cluster/programs.ts";
import { newPasswords } from "./nats.ts";
import { assignPorts } from "./ports.ts";
import { type FindOptions, findProgram } from "./programs/find.ts";
import { portNamesFor, type State, STATE_FORMAT } from "./state.ts";

const DEFAULT_CLUSTERS = 3;
// Each takes about 400 MiB, so more is likelier to be a slip of the finger than a wish.
const MAX_CLUSTERS = 50;

export interface Wishes {
  /** Absent: as many members as the lab had, or three. */
  readonly clusters?: number;
  readonly split?: boolean;
  readonly bare?: boolean;
}

/** Settles what `up` will run. Any port may move here, since every file and credential that names one is rewritten. */
export async function nextState(
  earlier: State | undefined,
  wishes: Wishes,
  find: FindOptions & { signal: AbortSignal },
): Promise<State> {
  const { split = false, bare = false } = wishes;
  const clusters = countMembers(wishes.clusters, earlier?.clusters);
  const programs = {
    ...(await findClusterPrograms(find)),
    nats: await findProgram("nats-server", find),
    kubectl: await findKubectl(find),
  };
  const ports = await assignPorts(portNamesFor({ clusters, split }), earlier?.ports ?? {});
  const passwords = earlier?.passwords ?? newPasswords();
  return { format: STATE_FORMAT, clusters, split, bare, ports, passwords, programs };
}

function countMembers(wished: number | undefined, earlier: number | undefined): number {
  const count = wished ?? earlier ?? DEFAULT_CLUSTERS;
  if (!Number.isInteger(count) || count < 0 || count > MAX_CLUSTERS) {
    throw new UserError(
      `a lab cannot have ${count} members`,
      `Give --clusters a number up to ${MAX_CLUSTERS}.`,
    );
  }
  if (earlier !== undefined && count < earlier) {
    throw new UserError(
      `this lab has members up to member-${earlier}, which --clusters ${count} would strand`,
      "Leave --clusters out, or start a new lab with another --dir.",
    );
  }
  return count;
}

/** A convenience for the user: the lab itself runs without it. */
async function findKubectl(find: FindOptions): Promise<string | undefined> {
  try {
    return await findProgram("kubectl", find);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    find.report?.(`Going on without kubectl: ${messageOf(error)}`);
    return undefined;
  }
}
