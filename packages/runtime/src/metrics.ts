import { eventSchemas } from "@skerry/bus";
import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";

export interface QueueMetrics {
  /** The queue's series go when the last of its name has ended, so that a member that has left leaves none. */
  during(work: () => Promise<void>): Promise<void>;
  depth(keys: number): void;
  reconciled(result: string, seconds: number): void;
}

interface Reading {
  readonly name: string;
  readonly help: string;
  readonly labelNames?: readonly string[];
  /** Values with the same labels add up. */
  readonly read: () => Iterable<readonly [labels: Record<string, string>, value: number]>;
}

export class Metrics {
  readonly registry = new Registry();

  readonly active = new Gauge({
    name: "skerry_service_active",
    help: "1 while this replica runs the service, 0 while it waits for NATS.",
    labelNames: ["service"],
    registers: [this.registry],
  });

  readonly shares = new Gauge({
    name: "skerry_service_shares",
    help: "The partitions or members that this replica works on.",
    labelNames: ["service"],
    registers: [this.registry],
  });

  readonly unreadable = new Counter({
    name: "skerry_bus_unreadable_total",
    help: "Messages that did not parse and were skipped.",
    registers: [this.registry],
  });

  readonly sessions = new Counter({
    name: "skerry_bus_sessions_total",
    help: "Sessions begun with NATS. Each one after the first follows a failure.",
    registers: [this.registry],
  });

  readonly events = new Counter({
    name: "skerry_events_total",
    help: "Events that were published, refusals and drift among them.",
    labelNames: ["type"],
    registers: [this.registry],
  });

  readonly propagation = new Histogram({
    name: "skerry_propagation_duration_seconds",
    help: "From when an edit on the hub was seen until every member that answers had taken or refused it.",
    buckets: [0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    registers: [this.registry],
  });

  readonly #depth = new Gauge({
    name: "skerry_queue_depth",
    help: "Keys that wait to be reconciled.",
    labelNames: ["service", "queue"],
    registers: [this.registry],
  });

  readonly #duration = new Histogram({
    name: "skerry_reconcile_duration_seconds",
    help: "How long each reconciliation took, by its result.",
    labelNames: ["service", "queue", "result"],
    buckets: [0.001, 0.01, 0.1, 1, 10],
    registers: [this.registry],
  });

  /** How many queues run under each pair of labels, and the results that they have had. */
  readonly #running = new Map<string, { count: number; readonly results: Set<string> }>();

  constructor() {
    // The default of 10 ms would keep an idle process awake.
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 200 });
    // Prometheus sees no increase in a counter that first appears at 1.
    for (const type of Object.keys(eventSchemas)) this.events.inc({ type }, 0);
  }

  /** A gauge that is read at each scrape until the signal aborts. */
  gauge({ read, ...about }: Reading, signal: AbortSignal): void {
    if (signal.aborted) return;
    const gauge: Gauge = new Gauge({
      ...about,
      registers: [this.registry],
      collect() {
        gauge.reset();
        for (const [labels, value] of read()) gauge.inc(labels, value);
      },
    });
    signal.addEventListener("abort", () => this.registry.removeSingleMetric(about.name), { once: true });
  }

  /** For what only one service measures. */
  histogram(about: { name: string; help: string; labelNames: string[]; buckets: number[] }): Histogram {
    return new Histogram({ ...about, registers: [this.registry] });
  }

  queue(service: string, queue: string): QueueMetrics {
    const id = `${service}/${queue}`;
    return {
      during: async (work) => {
        const running = this.#running.get(id) ?? { count: 0, results: new Set<string>() };
        this.#running.set(id, running);
        running.count++;
        await work().finally(() => {
          if (--running.count > 0) return this.#depth.set({ service, queue }, 0);
          this.#running.delete(id);
          this.#depth.remove({ service, queue });
          for (const result of running.results) this.#duration.remove({ service, queue, result });
        });
      },
      depth: (keys) => this.#depth.set({ service, queue }, keys),
      reconciled: (result, seconds) => {
        this.#running.get(id)?.results.add(result);
        this.#duration.observe({ service, queue, result }, seconds);
      },
    };
  }
}
