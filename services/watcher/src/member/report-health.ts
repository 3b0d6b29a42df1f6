import { HEALTH, type Health, health, HEALTH_PERIOD_MS } from "@skerry/bus";
import { ApiError, hasCode, messageOf, pause, UserError, valueAt } from "@skerry/kube";
import { type MemberContext, readMembership, together } from "@skerry/runtime";

const PROBE_TIMEOUT_MS = 5000;
/** One failed probe is a hiccup. */
const FAILURES_TO_REPORT = 3;
/** These have taken their time already, so fewer are enough and no pause comes between them. */
const TIMEOUTS_TO_REPORT = 2;
const NO_ANSWER: Health = {
  ready: false,
  reason: "Unreachable",
  message: `no answer in ${PROBE_TIMEOUT_MS / 1000} s`,
};
/** How often a Ready member is asked again who it is and what it runs. */
const FULL_PROBE_EVERY = 15;

export async function reportHealth(member: MemberContext, signal: AbortSignal): Promise<never> {
  const writer = await member.bus.writer(health, () => true, signal);
  let last: Health | undefined;
  let failures = 0;
  let timeouts = 0;

  for (let beat = 0; ; beat++) {
    const known = failures === 0 && beat % FULL_PROBE_EVERY !== 0 ? last : undefined;
    const found = await probe(member, known, signal);
    failures = found.ready ? 0 : failures + 1;
    timeouts = found === NO_ANSWER ? timeouts + 1 : 0;
    if (found.ready || failures >= FAILURES_TO_REPORT || timeouts >= TIMEOUTS_TO_REPORT) last = found;
    if (last) await writer.put(HEALTH, last);
    if (timeouts === 0) await pause(HEALTH_PERIOD_MS, signal);
  }
}

async function probe(member: MemberContext, known: Health | undefined, signal: AbortSignal): Promise<Health> {
  let found = NO_ANSWER;
  const ask = async (scope: AbortSignal) => {
    const { transport } = await member.connect();
    await transport.request({ path: "/readyz" }, scope);
    if (!known) await readMembership(member, scope);
    found = known ?? {
      ready: true,
      agentVersion: member.agentVersion,
      kubernetesVersion: String(valueAt(await transport.request({ path: "/version" }, scope), "gitVersion")),
    };
  };
  try {
    await together(signal, ask, (scope) => pause(PROBE_TIMEOUT_MS, scope));
    return found;
  } catch (error) {
    signal.throwIfAborted();
    return { ready: false, ...causeOf(error, member.name) };
  }
}

function causeOf(error: unknown, name: string) {
  if (error instanceof UserError)
    return { reason: "NotJoined", message: `${error.message}. ${error.nextStep}` };
  if (hasCode(error, 401, 403)) {
    return {
      reason: "Unauthorized",
      message: `the member refuses its credential. Run \`skerry join ${name}\`.`,
    };
  }
  return { reason: error instanceof ApiError ? "Unhealthy" : "Unreachable", message: messageOf(error) };
}
