import { type Cluster, type MemberCredential } from "@skerry/api";
import { digestOf, Kube, KindNotServed, messageOf, Patience, tokenAccess } from "@skerry/kube";
import {
  allOf,
  connectionVersion,
  type Context,
  type HubView,
  readCredential,
  type Trouble,
  writable,
} from "@skerry/runtime";
import { LRUCache } from "lru-cache";
import type { Loan } from "../charter.ts";
import { closeAccount, manifestsOf, openAccount, readAccount, type Terms, undoEdits } from "./account.ts";
import { isStanding } from "./standing.ts";

/** The accounts that were lately seen whole. The kubelet cannot tell when one has lost its limits. */
const whole = new LRUCache<string, true>({ max: 10_000, ttl: 60_000 });

export const writableForSets = (view: HubView, name: string) => writable(view, name, "a set");

export async function inMember<Result>(
  { hub }: Context,
  cluster: Cluster,
  work: (kube: Kube, credential: MemberCredential) => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  const credential = await readCredential(hub, cluster, signal);
  const kube = new Kube(tokenAccess(credential, credential.token), new Patience());
  return work(kube, credential).finally(() => kube.close());
}

export interface Request {
  readonly id: string;
  readonly member: string;
  readonly terms: Terms;
  readonly before: Loan | undefined;
  /** The kubelet cannot use the account, which may have been deleted. */
  readonly isFailing: boolean;
}

/** The loan as it is to be chartered. Whatever goes wrong, the last one stands. */
export async function arrangeLoan(
  context: Context,
  { id, member, terms, before, isFailing }: Request,
  signal: AbortSignal,
): Promise<{ loan: Loan | undefined; trouble?: Trouble | undefined }> {
  const spec = context.view.cluster(member)?.spec;
  const isClosed = !spec || spec.drained === true || spec.suspended === true;
  const [kept, cluster] = [before && { ...before, isClosed }, writableForSets(context.view, member)];
  if ("reason" in cluster) return { loan: kept, trouble: cluster };
  const digest = digestOf([terms, connectionVersion(context.view, cluster)]);
  const standing = kept && !isFailing && isStanding(kept, digest, Date.now()) ? kept : undefined;
  const key = `${id} ${member}`;
  if (standing && whole.has(key)) return { loan: standing };

  // A routine look that fails says nothing against an account that works.
  const assumeWhole = (error: unknown) => {
    signal.throwIfAborted();
    context.log.warn({ cluster: member }, `cannot check a host's account: ${messageOf(error)}`);
    return [];
  };
  const open = async (kube: Kube, credential: MemberCredential): Promise<Loan> => {
    const found = standing && (await readAccount(kube, id, signal).catch(assumeWhole));
    if (standing && found) {
      await undoEdits(kube, manifestsOf(id, terms), found, signal);
      return standing;
    }
    const { token, grant } = await openAccount(kube, id, terms, signal);
    return { name: member, credential: { ...credential, token }, grant, terms: digest, isClosed };
  };
  try {
    const loan = await inMember(context, cluster, open, signal);
    whole.set(key, true);
    return { loan };
  } catch (error) {
    signal.throwIfAborted();
    const cause = error instanceof KindNotServed ? "it needs Kubernetes 1.30 or later" : messageOf(error);
    return {
      loan: kept,
      trouble: { reason: "NoAccount", message: `cannot make the host's account in ${member}: ${cause}` },
    };
  }
}

/** Closes the host's accounts in these members, and returns why any is still open. */
export async function closeLoans(
  context: Context,
  id: string,
  members: readonly string[],
  signal: AbortSignal,
): Promise<Map<string, Trouble>> {
  const unclosed = new Map<string, Trouble>();
  const close = async (member: string) => {
    const cluster = writableForSets(context.view, member);
    if ("reason" in cluster) return void unclosed.set(member, cluster);
    try {
      await inMember(context, cluster, (kube) => closeAccount(kube, id, signal), signal);
    } catch (error) {
      signal.throwIfAborted();
      const message = `cannot close the host's account in ${member}: ${messageOf(error)}`;
      unclosed.set(member, { reason: "AccountNotClosed", message });
    }
  };
  await allOf(members.map(close));
  return unclosed;
}
