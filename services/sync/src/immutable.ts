import { holdsData, RECREATE } from "@skerry/api";
import type { Apply, Copy, Outcome } from "@skerry/bus";
import { type ApiError, hasCode, isConflict, type Manifest } from "@skerry/kube";
import { deleteCopy } from "./remove.ts";
import type { Target } from "./target.ts";

/**
 * The member has called an update invalid. If it would take the same content as a new object, then the
 * trouble is an immutable field, whatever the kind and the wording. That also shows, before the copy is
 * deleted on request, that its successor will be accepted.
 */
export async function afterInvalidUpdate(
  target: Target,
  order: Apply,
  manifest: Manifest,
  copy: Copy,
  refusal: ApiError,
  signal: AbortSignal,
): Promise<Outcome> {
  // A server validates and admits an object before it finds that the name is taken.
  const trial = await target.kube.create(manifest, signal, { dryRun: true }).catch((error: unknown) => error);
  if (hasCode(trial, 400, 403, 422)) throw refusal;
  if (trial instanceof Error && !isConflict(trial)) throw trial;

  const isExpendable = copy.marks?.hub === target.hubId && !copy.marks.adopted && !copy.holdsData;
  if (order.recreate && isExpendable) {
    await deleteCopy(target, order.resource, copy, "Recreated", signal);
    return {
      state: "Waiting",
      digest: order.digest,
      message: "it is being made again, to change an immutable field",
    };
  }
  const nextStep =
    isExpendable && !order.run && !holdsData(manifest)
      ? `annotate the object with ${RECREATE}=true to have the copy deleted and made again`
      : "undo the change, or give the object a new name";
  throw new Error(`an immutable field would change: ${nextStep}. ${refusal.message}`);
}
