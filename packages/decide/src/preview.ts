/** Decisions made outside the scheduler, by the same function, from what the hub's objects say of the fleet. */
import { isCrd } from "@skerry/api";
import type { Reading } from "@skerry/interpret";
import { keyOf, refOf } from "@skerry/kube";
import { conclude } from "./conclude.ts";
import { decide } from "./decide.ts";
import { AGREEABLE } from "./http-plugins.ts";
import type { Decided } from "./situation.ts";
import { type Setting, Stage, type Subject } from "./stage.ts";

/**
 * Where each object would end up. What is placed is taken to run, every new replica to become ready,
 * and a held edit to be approved. Each decision reserves room against those that follow it.
 */
export async function preview<Item extends Subject>(
  subjects: readonly Item[],
  setting: Setting,
  signal: AbortSignal,
): Promise<(Item & { readonly reading: Reading; readonly decision: Decided })[]> {
  const byKey = new Map(subjects.map((subject) => [keyOf(refOf(subject.source)), subject]));
  const stage = new Stage(byKey, setting);
  const decisions = new Map<Item, Decided>();

  // CRDs go before their objects, and workloads before what follows them. One that is asked something new takes another turn.
  const rankOf = ({ source }: Item) => (isCrd(source) ? 0 : setting.types.read(source).runsPods ? 1 : 2);
  const turns = new Set(subjects.toSorted((a, b) => rankOf(a) - rankOf(b)));
  for (const subject of turns) {
    signal.throwIfAborted();
    turns.delete(subject);
    const situation = stage.situationOf(subject);
    const decision = await conclude(
      (replies) => ({ situation, decision: decide(situation, replies) }),
      setting.webhooks,
      signal,
    );
    if (decision.kind !== "decided") continue;

    decisions.set(subject, decision);
    for (const key of stage.record(subject, decision.spec)) {
      const follower = byKey.get(key);
      if (follower) turns.add(follower);
    }
  }
  return subjects.flatMap((subject) => {
    const decision = decisions.get(subject);
    return decision ? [{ ...subject, reading: setting.types.read(subject.source), decision }] : [];
  });
}

/** The same, as of now and without the HTTP plug-ins. */
export const previewAlone = <Item extends Subject>(
  subjects: readonly Item[],
  rules: Omit<Setting, "webhooks" | "now">,
  signal: AbortSignal,
) => preview(subjects, { ...rules, webhooks: AGREEABLE, now: Date.now() }, signal);
