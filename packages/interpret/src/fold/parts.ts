/** What every fold asks about the members' parts. */
import { type KubeObject, valueAt } from "@skerry/kube";
import type { Part } from "../interpreter.ts";
import { countIn, isObserved, textIn } from "../status-fields.ts";

/** A message names this many members, so that its size does not grow with the fleet. */
const MAX_NAMED = 3;

type Named = Pick<Part, "name" | "state" | "message">;

export function listMembers(members: readonly Named[]): string {
  const named = members.slice(0, MAX_NAMED).map(({ name, state, message }) => `${name}: ${message ?? state}`);
  const more = members.length - MAX_NAMED;
  return [...named, ...(more > 0 ? [`and ${more} more`] : [])].join("; ");
}

export const isKnown = ({ status }: Part): boolean => status !== undefined;

export const isRefused = ({ state }: Pick<Part, "state">): boolean =>
  state === "Refused" || state === "Held" || state === "Conflict";

/** Its controller has seen the object as it is now, for a kind whose controller says what it has seen. */
export const hasActed = (part: Part): boolean => part.isCurrent && isKnown(part) && isObserved(part);

/** Unlike `every`, false of no parts: what runs nowhere is not done. */
export const inAll = (parts: readonly Part[], test: (part: Part) => boolean): boolean =>
  parts.length > 0 && parts.every(test);

export const sumOf = (parts: readonly Part[], ...path: readonly string[]): number =>
  parts.reduce((sum, { status }) => sum + countIn(status, ...path), 0);

/** The members' values of a field, in order. For timestamps that is the order of time. */
export const textsOf = (parts: readonly Part[], field: string): string[] =>
  parts.flatMap(({ status }) => textIn(status, field) ?? []).sort();

/** A member counts generations for itself, so its number is never the hub's. */
export function observedGenerationOf(source: KubeObject, parts: readonly Part[]): number | undefined {
  const previous = valueAt(source, "status", "observedGeneration");
  if (inAll(parts, hasActed)) return source.metadata.generation;
  return typeof previous === "number" ? previous : undefined;
}
