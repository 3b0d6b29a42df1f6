import type { Cluster } from "@skerry/api";
import {
  type Bus,
  type Copy,
  followCopies,
  lookUpCopy,
  type Mirror,
  type Observed,
  observed,
  type Outcome,
  outcomes,
  room,
  roomKeys,
  type RoomRecord,
  type Tally,
} from "@skerry/bus";
import { Room } from "../room/room.ts";
import { stockOfRecords, stockOfStatus } from "../room/stock.ts";

const TALLY = roomKeys.tally("");

export interface Listeners {
  /** A copy, its outcome or its pods have changed. */
  object(key: string): void;
  /** A whole kind may have. */
  kind(groupKind: string): void;
  /** Its room is known for the first time. */
  counted(): void;
}

/** What the bus says about one member. */
export class LiveMember {
  readonly openedAt = Date.now();
  readonly #outcomes: Mirror<Outcome>;
  readonly #copies: Mirror<Observed>;
  readonly #records: Mirror<RoomRecord>;
  readonly #room = new Room({ nodes: [], quotas: [] });
  readonly #tallies = new Map<string, Tally>();
  readonly #stock = new Map<string, RoomRecord>();
  #isCounted = false;
  #isStale = false;
  /** The status that the room was stocked from, for want of a count. */
  #standIn: unknown;

  static async open(bus: Bus, name: string, on: Listeners, signal: AbortSignal): Promise<LiveMember> {
    const [answers, copies, records] = await Promise.all([
      bus.mirror(outcomes(name), signal),
      bus.mirror(observed(name), signal),
      bus.mirror(room(name), signal),
    ]);
    const member = new LiveMember(answers, copies, records);
    answers.changes.listen((key) => on.object(key), signal);
    followCopies(copies, { changed: (key) => on.object(key), listed: (kind) => on.kind(kind) }, signal);

    // Half of a batch would count a pod both on its node and among those that have none yet.
    const arrived = new Set(records.keys());
    const accept = (key: string) => {
      arrived.add(key);
      if (key !== roomKeys.counted || !records.get(key)) return;
      for (const changed of arrived) member.#commit(changed, on);
      arrived.clear();
    };
    accept(roomKeys.counted);
    records.changes.listen(accept, signal);
    return member;
  }

  private constructor(answers: Mirror<Outcome>, copies: Mirror<Observed>, records: Mirror<RoomRecord>) {
    this.#outcomes = answers;
    this.#copies = copies;
    this.#records = records;
  }

  get isCounted(): boolean {
    return this.#isCounted;
  }

  /** It takes reservations whether or not anything is known of what is free. */
  get reservations(): Pick<Room, "reserve"> {
    return this.#room;
  }

  /** As the watcher counted it, or else as the hub last recorded it. */
  roomOf({ status }: Cluster): Room | undefined {
    if (this.#isCounted) {
      if (this.#isStale) this.#room.restock(stockOfRecords(this.#stock.values()));
      this.#isStale = false;
      return this.#room;
    }
    if (!status?.resources) return undefined;
    if (this.#standIn !== status.resources) this.#room.restock(stockOfStatus(status.resources));
    this.#standIn = status.resources;
    return this.#room;
  }

  outcomeOf(key: string): Outcome | undefined {
    return this.#outcomes.get(key);
  }

  /** Undefined too while its kind is not being watched. */
  copyOf(key: string): Copy | undefined {
    return lookUpCopy(this.#copies, key)?.copy;
  }

  tallyOf(key: string): Tally | undefined {
    return this.#tallies.get(key);
  }

  #commit(key: string, on: Listeners): void {
    const record = this.#records.get(key);
    if (key.startsWith(TALLY)) {
      const workload = key.slice(TALLY.length);
      if (record?.type === "tally") this.#tallies.set(workload, record);
      else this.#tallies.delete(workload);
      return on.object(workload);
    }
    if (key === roomKeys.counted) {
      if (this.#isCounted) return;
      [this.#isCounted, this.#isStale] = [true, true];
      return on.counted();
    }
    if (record) this.#stock.set(key, record);
    else this.#stock.delete(key);
    this.#isStale = true;
  }
}
