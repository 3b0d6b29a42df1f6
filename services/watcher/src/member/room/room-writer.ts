import { type MemberBus, room, roomKeys, type RoomRecord, type ServedApi, type Writer } from "@skerry/bus";
import { digestOf, sameJson } from "@skerry/kube";
import { allOf } from "@skerry/runtime";
import type { Records } from "./records.ts";

const MAX_IN_FLIGHT = 64;

/** The APIs are remembered in full, for the groups that do not answer after a restart. */
type Memo = string | readonly ServedApi[];
const memoOf = (record: RoomRecord): Memo => (record.type === "apis" ? record.served : digestOf(record));

/** Writes to one member's `room` topic only what differs from what is there. */
export class RoomWriter {
  readonly #writer: Writer<RoomRecord, Memo>;

  static async open(bus: MemberBus, signal: AbortSignal): Promise<RoomWriter> {
    return new RoomWriter(await bus.writer(room, memoOf, signal));
  }

  private constructor(writer: Writer<RoomRecord, Memo>) {
    this.#writer = writer;
  }

  get served(): readonly ServedApi[] {
    const memo = this.#writer.get(roomKeys.apis);
    return typeof memo === "object" ? memo : [];
  }

  /** Of the nodes, quotas and tallies that are stored. */
  keys(): string[] {
    return this.#writer.keys().filter((key) => key !== roomKeys.apis && key !== roomKeys.counted);
  }

  /** Marks the end of a batch. */
  async commit(): Promise<void> {
    await this.#writer.put(roomKeys.counted, { type: "counted" });
  }

  /** Whether any record differed. */
  async write(records: Records, signal: AbortSignal): Promise<boolean> {
    const writer = this.#writer;
    const news = records.filter(([key, record]) => !sameJson(writer.get(key), record && memoOf(record)));
    const differed = news.length > 0;
    while (news.length > 0) {
      signal.throwIfAborted();
      const batch = news.splice(0, MAX_IN_FLIGHT);
      await allOf(batch.map(([key, record]) => (record ? writer.put(key, record) : writer.delete(key))));
    }
    return differed;
  }
}
