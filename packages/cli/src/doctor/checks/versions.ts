import type { Facts } from "../facts.ts";
import { type Finding, findingsIn, unseen } from "../finding.ts";
import { labelOf, liveIn } from "./services.ts";

const { ok, warning, unknown } = findingsIn("versions");

/** The first with admission policies, and with exec over a WebSocket. */
const OLDEST_KUBERNETES = 30;
/** The widest that Kubernetes allows between parts of one cluster. */
const MAX_SKEW = 3;
const OLDEST_NATS = [2, 9] as const;
/** Their file store takes a gap between two blocks for the end of a stream of more than 32. */
const SKIPPING_NATS = /^2\.9\.2[2-5]$/;
/** Where a stream has replicas, two compare-and-sets against one message can both succeed. */
const RACING_NATS = /^2\.9\.(1?\d|20)$/;
/** Those who add one stream at once each give it another subject for catching up, and the nodes then disagree. */
const STRANDING_NATS = /^2\.(9\.\d+|10\.(\d|1[0-5]))$/;
const UPGRADE_NATS = "Upgrade it to 2.10.16 or later.";

const numbersOf = (version: string) => (version.match(/\d+/g) ?? []).map(Number);
const minorOf = (version: string) => numbersOf(version)[1] ?? NaN;

export function checkVersions(facts: Facts): Finding[] {
  const { release, kubernetesVersion, outdated, members } = facts;
  const live = liveIn(facts);
  const findings: Finding[] = [];

  for (const other of new Set(live.map((replica) => replica.release))) {
    if (other === release) continue;
    const who = live.filter((replica) => replica.release === other).map(labelOf);
    findings.push(
      warning(
        `this command is ${release}, and ${other} runs ${who.join(", ")}`,
        "Run `skerry init` with the newest release, and then bring the rest to it.",
      ),
    );
  }
  if (outdated.value?.length)
    findings.push(
      warning(
        `the hub differs from release ${release} in: ${outdated.value.join(", ")}`,
        "Run `skerry init`, with the newest release that is in use.",
      ),
    );
  const isCluster = live.some(({ isReplicated }) => isReplicated);
  for (const nats of new Set(live.flatMap((replica) => replica.nats ?? [])))
    findings.push(...checkNats(nats, isCluster));
  for (const {
    metadata: { name },
    status,
  } of members.value ?? []) {
    if ((status?.agentVersion ?? release) !== release)
      findings.push(
        warning(
          `this command is ${release}, and the agent in ${name} is ${status?.agentVersion}`,
          `Upgrade it with \`skerry join ${name} --member-kubeconfig FILE\`, or with its chart.`,
        ),
      );
    const version = status?.kubernetesVersion ?? "";
    if (minorOf(version) < OLDEST_KUBERNETES)
      findings.push(
        warning(
          `${name} runs Kubernetes ${version}, where exec does not work`,
          `Upgrade it to 1.${OLDEST_KUBERNETES} or later.`,
        ),
      );
    else if (Math.abs(minorOf(version) - minorOf(kubernetesVersion)) > MAX_SKEW)
      findings.push(
        warning(
          `${name} runs Kubernetes ${version} and the hub ${kubernetesVersion}, so one may not know the other's fields`,
          `Upgrade the older to within ${MAX_SKEW} minor versions.`,
        ),
      );
  }
  if (live.length === 0 || !members.value)
    findings.push(unknown("the versions of the services, or of the members, are not known", "See above."));
  if (findings.length === 0)
    findings.push(ok(`no skew: Skerry ${release}, and Kubernetes ${kubernetesVersion} on the hub`));
  return [...findings, ...unseen("versions", "what `init` installed", outdated)];
}

function checkNats(version: string, isCluster: boolean): Finding[] {
  const [major = NaN, minor = NaN] = numbersOf(version);
  const flawed = (how: string) => [warning(`NATS is ${version}, ${how}`, UPGRADE_NATS)];
  if ((major - OLDEST_NATS[0] || minor - OLDEST_NATS[1]) < 0)
    return [warning(`NATS is ${version}`, UPGRADE_NATS)];
  if (SKIPPING_NATS.test(version)) return flawed("which can skip messages in a large stream");
  if (!isCluster) return [];
  if (RACING_NATS.test(version)) return flawed("whose clusters can let two writers win one race");
  if (STRANDING_NATS.test(version))
    return flawed("in whose clusters a node that was away may never catch up");
  return [];
}
