import { groupKindOf, type Kube, type Resource } from "@skerry/kube";
import { findResource } from "../resource-names.ts";

/**
 * A kind as one member serves it, which may be in another version than the hub does. Undefined if it does not.
 * @param onHub What the word means on the hub, if anything.
 */
export const kindIn = (member: Kube, word: string, onHub: Resource | undefined, signal: AbortSignal) =>
  onHub ? member.discovery.find(groupKindOf(onHub), signal) : findResource(member, word, signal);
