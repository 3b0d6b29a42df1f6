import type { Exposed } from "@skerry/provider";
import { asError } from "../arm/error.ts";
import { unknownIn } from "./annotations.ts";
import type { Front } from "./frontends.ts";
import type { Rule } from "./shapes.ts";
import type { Whereabouts } from "./whereabouts.ts";
import { prefixOf, type Wish } from "./wish.ts";

/** How far one Service has come in a pass. Once it has failed, no later step touches it. */
export interface Job {
  readonly service: Exposed;
  /** As `namespace/name`. */
  readonly key: string;
  readonly prefix: string;
  readonly warnings: string[];
  /** What it had when the pass began. */
  former: {
    readonly frontends: readonly { readonly balancer: string; readonly address: string }[];
    readonly rules: readonly Rule[];
  };
  /** Absent while all that it has is to go. */
  wish?: Wish | undefined;
  /** Its address goes, so that the next pass can make another. */
  isRenewing?: boolean;
  fronts: readonly Front[];
  balancer?: string;
  addresses?: readonly string[];
  whereabouts: Whereabouts;
  failure?: Error;
}

export const jobOf = (service: Exposed, whereabouts: Whereabouts): Job => ({
  service,
  key: `${service.metadata.namespace}/${service.metadata.name}`,
  prefix: prefixOf(service),
  warnings: service.isWanted
    ? unknownIn(service.metadata.annotations).map((name) => `the annotation ${name} has no effect here`)
    : [],
  former: { frontends: [], rules: [] },
  fronts: [],
  whereabouts,
});

export function fail(failures: Iterable<readonly [Job, Error]>): void {
  for (const [job, failure] of failures) job.failure ??= failure;
}

export const liveOf = (jobs: readonly Job[]): Job[] => jobs.filter(({ failure }) => !failure);

/** A step that throws fails its own Service, and no other. */
export async function forEach(jobs: readonly Job[], step: (job: Job) => Promise<unknown>): Promise<void> {
  for (const job of liveOf(jobs)) await step(job).catch((error: unknown) => fail([[job, asError(error)]]));
}
