import type { Resources } from "@skerry/api";
import { type Mirror, roomKeys, type RoomRecord, type ServedApi, type Tally } from "@skerry/bus";
import { resourcesOf } from "./resources.ts";

const TALLY = roomKeys.tally("");

export interface RoomListeners {
  tally(workload: string): void;
  /** What `resources` or `apis` returns may have changed. */
  room(): void;
}

/** One member's `room` topic. It says nothing about the member until the whole of a count has arrived. */
export class RoomView {
  readonly #mirror: Mirror<RoomRecord>;
  #counted = false;
  #resources: Resources | undefined;

  constructor(mirror: Mirror<RoomRecord>, on: RoomListeners, signal: AbortSignal) {
    this.#mirror = mirror;
    // A record that was replaced can be behind `counted` in the stream.
    const latch = () => {
      if (this.#counted || !mirror.get(roomKeys.counted)) return;
      this.#counted = true;
      on.room();
    };
    if (mirror.isDrained) latch();
    mirror.drained.listen(latch, signal);
    mirror.changes.listen((key) => {
      if (key.startsWith(TALLY)) return on.tally(key.slice(TALLY.length));
      if (key !== roomKeys.apis) this.#resources = undefined;
      on.room();
    }, signal);
  }

  tallyOf(workload: string): Tally | undefined {
    const record = this.#mirror.get(roomKeys.tally(workload));
    return record?.type === "tally" ? record : undefined;
  }

  apis(): ServedApi[] | undefined {
    const record = this.#mirror.get(roomKeys.apis);
    return this.#counted && record?.type === "apis" ? record.served : undefined;
  }

  resources(): Resources | undefined {
    if (!this.#counted || this.#resources) return this.#resources;
    const records = [...this.#mirror.keys()].map((key) => this.#mirror.get(key));
    return (this.#resources = resourcesOf(
      records.filter((record) => record?.type === "node"),
      records.filter((record) => record?.type === "quota"),
    ));
  }
}
