import { PendingRemoval, pendingRemovals, Placement } from "@skerry/api";
import type { KubeObject } from "@skerry/kube";
import { isA, isPlacement } from "./kinds.ts";

/**
 * A removal may have been carried out since the backup, and its object made again. So each is limited to the
 * copies that its hub knew. Returns the very object if it orders none that is unlimited.
 */
export function boundRemovals(object: KubeObject, notAfter: string): KubeObject {
  if (isA(object, pendingRemovals)) {
    const { spec } = PendingRemoval.parse(object);
    return spec.notAfter ? object : { ...object, spec: { ...spec, notAfter } };
  }
  const spec = isPlacement(object) ? Placement.parse(object).spec : undefined;
  if (!spec?.withdrawals?.some((withdrawal) => !withdrawal.notAfter)) return object;
  const withdrawals = spec.withdrawals.map((withdrawal) => ({
    ...withdrawal,
    notAfter: withdrawal.notAfter ?? notAfter,
  }));
  return { ...object, spec: { ...spec, withdrawals } };
}
