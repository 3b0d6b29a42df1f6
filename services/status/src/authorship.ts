/** Whose a hub object's status is, where this process has not written it. */
import type { Placement } from "@skerry/api";
import { holdsIn, type Reading, withoutBlanks } from "@skerry/interpret";
import type { Assessment } from "./assess.ts";

/** Until a member gives a custom object a status, any that it has is the work of an operator on the hub. */
export function isUnspoken({ type }: Reading, placement: Placement, parts: readonly Assessment[]): boolean {
  const recorded = placement.status?.clusters ?? [];
  return (
    type.crd !== undefined &&
    !type.refine &&
    !parts.some(({ status }) => withoutBlanks(status)) &&
    !recorded.some(({ status, omittedBytes }) => status ?? omittedBytes)
  );
}

/** A hub runs no workload controllers, so on a built-in workload these conditions can only be Skerry's. */
export const isLeftReady = ({ object, type, runsPods }: Reading) =>
  runsPods &&
  !type.crd &&
  ["Available", "Progressing", "Ready"].some((name) => holdsIn(object["status"], name));
