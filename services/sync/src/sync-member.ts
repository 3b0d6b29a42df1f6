import { desired, followCopies, observed, outcomes } from "@skerry/bus";
import { splitKey } from "@skerry/kube";
import { type MemberContext, readMembership } from "@skerry/runtime";
import { Orders } from "./orders.ts";
import { reconcile } from "./reconcile.ts";

/** Each member has a queue of its own, so a slow one delays no other. */
const CONCURRENCY = 16;

/** Makes one member match its desired state, once the member itself has confirmed whose it is. */
export async function syncMember(member: MemberContext, signal: AbortSignal): Promise<void> {
  const { name, hubId, bus, emit } = member;
  const { privateKey } = await readMembership(member, signal);
  const orders = new Orders(await bus.mirror(desired, signal), member);
  const queue = member.queue(name, CONCURRENCY);

  const sync = {
    target: { name, hubId, privateKey, emit, kube: await member.connect() },
    observed: await bus.mirror(observed, signal),
    outcomes: await bus.writer(outcomes, (outcome) => outcome, signal),
    orders,
    queue,
    repairedAt: new Map<string, number>(),
  };

  orders.listen((key) => queue.add(key), signal);
  followCopies(
    sync.observed,
    {
      changed: (key) => queue.add(key),
      listed: (groupKind) =>
        queue.replay(orders.keys().filter((key) => splitKey(key).groupKind === groupKind)),
    },
    signal,
  );
  queue.replay([...orders.keys(), ...sync.outcomes.keys()]);
  await queue.run((key) => reconcile(sync, key, signal), signal);
}
