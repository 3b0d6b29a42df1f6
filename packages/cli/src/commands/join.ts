import { Cluster, ClusterName, clusters, namespaceRef } from "@skerry/api";
import { publicKeyOf } from "@skerry/bus";
import {
  type Endpoint,
  Kube,
  type KubeconfigChoice,
  loadKubeconfig,
  messageOf,
  tokenAccess,
  UserError,
  poll,
} from "@skerry/kube";
import { readHub } from "@skerry/runtime";

import { nextStepFor } from "../failure.ts";
import { withHub } from "../hub.ts";
import { openAccount } from "../join/account.ts";
import { claim, disclaim, refuseDouble } from "../join/claim.ts";
import { register } from "../join/register.ts";

/** An API server's authoriser learns of a new binding by a watch of its own. */
const GRANT_MS = 10_000;

export interface JoinOptions extends KubeconfigChoice {
  readonly memberKubeconfig: string;
  readonly memberContext?: string;
  readonly label?: readonly string[];
}

/** Adds a member, or mends one that has joined. The given kubeconfig is used once, and not kept. */
export async function join(name: string, options: JoinOptions, signal: AbortSignal): Promise<void> {
  if (!ClusterName.safeParse(name).success) {
    throw new UserError(
      `${JSON.stringify(name)} is not a valid name for a member`,
      "Use at most 63 lower-case letters, digits and inner dashes.",
    );
  }
  const labels = Object.fromEntries((options.label ?? []).map(parseLabel));
  const access = await inMember(async () =>
    loadKubeconfig({ kubeconfig: options.memberKubeconfig, context: options.memberContext }),
  );
  if (!access.endpoint.server.startsWith("https:")) {
    throw new UserError(
      `the member's server ${access.endpoint.server} has no TLS, so its credential would travel in the clear`,
      "Use a kubeconfig with the API server's https address.",
    );
  }

  const member = new Kube(access);
  await withHub(options, async (hub) => {
    const identity = await readHub(hub, signal);
    const id = await inMember(() => idOf(member, signal));
    if (id === (await idOf(hub, signal))) {
      throw new UserError(
        "the member's kubeconfig leads to the hub itself",
        "Name the member with --member-context.",
      );
    }
    const fleet = Cluster.array().parse(await hub.list(clusters, signal));
    refuseDouble(name, id, fleet);

    const { privateKey } = await inMember(() => claim(member, identity.spec.id, name, signal));
    const enrol = async () => {
      const { token, expires } = await inMember(() => openAccount(member, signal));
      await inMember(() => tryCredential(access.endpoint, token, signal));
      const credential = { ...access.endpoint, token };
      await register(hub, { name, id, labels, credential, sealingKey: publicKeyOf(privateKey) }, signal);
      return expires;
    };
    const expires = await enrol().catch(async (error: unknown) => {
      // With no Cluster, `unjoin` could not remove the account. The first failure is the one to report.
      const isMember = fleet.some(({ metadata }) => metadata.name === name);
      if (!isMember) await disclaim(member, identity.spec.id).catch(() => undefined);
      throw error;
    });

    console.log(`${name} has joined. \`skerry get clusters\` shows when it is Ready.`);
    if (expires) console.log(`Its credential expires on ${expires}: join it again before then.`);
  }).finally(() => member.close());
}

const LABEL_NAME = "[A-Za-z0-9](?:[-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const LABEL = new RegExp(`^((?:[a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?/)?${LABEL_NAME})=(${LABEL_NAME})?$`);

function parseLabel(text: string): [string, string] {
  const [, key, value = ""] = LABEL.exec(text) ?? [];
  if (key) return [key, value];
  throw new UserError(
    `--label ${JSON.stringify(text)} is not a valid label`,
    "Write it as KEY=VALUE, such as region=eu.",
  );
}

async function idOf(kube: Kube, signal: AbortSignal): Promise<string> {
  const system = await kube.get(namespaceRef("kube-system"), signal);
  if (!system) throw new UserError("the cluster has no kube-system namespace", "Wait until it has started.");
  return system.metadata.uid;
}

/** A gateway in front of the member may take the user's credential and not a service account's. */
async function tryCredential(endpoint: Endpoint, token: string, signal: AbortSignal): Promise<void> {
  const kube = new Kube(tokenAccess(endpoint, token));
  let failure: unknown;
  const attempt = () => idOf(kube, signal).catch((error: unknown) => void (failure = error));
  if (await poll(attempt, GRANT_MS, signal).finally(() => kube.close())) return;
  throw new UserError(
    `the new service account's token does not work: ${messageOf(failure)}`,
    "Use a kubeconfig whose server is the API server itself, and join again.",
  );
}

/** Two clusters are in play, so a failure must say which of them it came from. */
async function inMember<Result>(step: () => Promise<Result>): Promise<Result> {
  try {
    return await step();
  } catch (cause) {
    throw new UserError(`member: ${messageOf(cause)}`, nextStepFor(cause), { cause });
  }
}
