import { withMarks } from "@skerry/api";
import { type Apply, type Copy, copyOf, type Outcome, unseal } from "@skerry/bus";
import type { Manifest } from "@skerry/kube";
import { type ApplyStep, planApply } from "./plan.ts";
import { hasSameScope, type Target } from "./target.ts";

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

  const { digest, resource, version } = order;
  if (!(await hasSameScope(target, resource, signal)))
    throw new Error(`the member's ${resource.kind} has another scope than the hub's`);
  const request = requestFor(target, order, await manifestOf(target, order), step);
  const send = async (options?: { dryRun: boolean }) =>
    copyOf(await target.kube.apply(request, signal, options), target.privateKey);

  if (step.kind === "verify" && (await send({ dryRun: true })).fingerprint === step.copy.fingerprint) {
    return { state: "Applied", digest, fingerprint: step.copy.fingerprint };
  }
  const { uid, resourceVersion, fingerprint } = await send();
  const data = { resource, cluster: target.name };
  const occasion = `${uid} ${resourceVersion}`;
  const drifted = step.kind === "verify" || last?.state === "Applied";
  await target.emit(
    drifted
      ? { name: "object.drifted", data, occasion }
      : { name: "object.applied", data: { ...data, version }, occasion },
  );
  return { state: "Applied", digest, fingerprint };
}

export async function manifestOf({ privateKey }: Target, { content }: Apply): Promise<Manifest> {
  if ("manifest" in content) return content.manifest;
  return unseal(content.sealed, privateKey).catch((cause: unknown) => {
    throw new Error("the member's key does not open the Secret: join the member again", { cause });
  });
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
