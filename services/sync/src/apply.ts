import { withMarks } from "@skerry/api";
import { type Apply, type Copy, copyOf, type Outcome, unseal } from "@skerry/bus";
import type { Manifest } from "@skerry/kube";
import { type ApplyStep, planApply } from "./plan.ts";
import { refusalOf } from "./refusal.ts";
import type { Target } from "./target.ts";

/**
 * Server-side apply has no "create only". A precondition does the same: the server ignores it when
 * it creates, and no object that exists has this version, which is that of an empty store.
 */
const MUST_NOT_EXIST = { resourceVersion: "1" };

/** Brings one copy in line with what is desired. Throws a conflict if the copy is not as given. */
export async function apply(
  target: Target,
  order: Apply,
  copy: Copy | undefined,
  last: Outcome | undefined,
  signal: AbortSignal,
): Promise<Outcome> {
  const step = planApply(order, copy, last, target.hubId);
  if (step.kind === "report") return step.outcome;

  const { content, digest, resource, version } = order;
  const manifest = "sealed" in content ? await unseal(content.sealed, target.privateKey) : content.manifest;
  const request = requestFor(target, order, manifest, step);
  const send = async (options?: { dryRun: boolean }) =>
    copyOf(await target.kube.apply(request, signal, options), target.privateKey);

  try {
    if (step.kind === "verify" && (await send({ dryRun: true })).fingerprint === step.copy.fingerprint) {
      return { state: "Applied", digest, fingerprint: step.copy.fingerprint };
    }
    const { uid, resourceVersion, fingerprint } = await send();
    const data = { resource, cluster: target.name };
    const occasion = `${uid} ${resourceVersion}`;
    const drifted = step.kind === "verify" || (last?.state === "Applied" && last.digest === digest);
    await target.emit(
      drifted
        ? { name: "object.drifted", data, occasion }
        : { name: "object.applied", data: { ...data, version }, occasion },
    );
    return { state: "Applied", digest, fingerprint };
  } catch (error) {
    return refusalOf(error, digest, manifest);
  }
}

function requestFor(
  target: Target,
  order: Apply,
  manifest: Manifest,
  step: Exclude<ApplyStep, { kind: "report" }>,
) {
  const copy = step.kind === "create" ? undefined : step.copy;
  const marks = {
    hub: target.hubId,
    digest: order.digest,
    // The version moves only with the content.
    version: (step.kind === "verify" && copy?.marks?.version) || order.version,
    adopted: step.kind === "update" ? step.adopted : (copy?.marks?.adopted ?? false),
  };
  const marked = withMarks(manifest, marks, target.privateKey);
  const preconditions = copy ? { uid: copy.uid, resourceVersion: copy.resourceVersion } : MUST_NOT_EXIST;
  return { ...marked, metadata: { ...marked.metadata, ...preconditions } };
}
