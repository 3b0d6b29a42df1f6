import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";

export interface QueueMetrics {
  depth(keys: number): void;
  reconciled(result: string, seconds: number): void;
}

export class Metrics {
  readonly registry = new Registry();

  readonly active = new Gauge({
    name: "skerry_service_active",
    help: "1 while this replica holds the service's lease, 0 while it stands by.",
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

  constructor() {
    // The default of 10 ms would keep an idle process awake.
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 200 });
  }

  queue(service: string, queue: string): QueueMetrics {
    return {
      depth: (keys) => this.#depth.set({ service, queue }, keys),
      reconciled: (result, seconds) => this.#duration.observe({ service, queue, result }, seconds),
    };
  }
}
