/**
 * What a workload's pods use in a member. Each question is answered once, and the answer repeats its id.
 * So the asker knows an answer's age by its own clock, and a member is not read while nobody asks.
 */
import { Ref } from "@skerry/kube";
import * as z from "zod";
import { memberTopic } from "../topic.ts";

/** One resource, of whole pods or of one container in each. */
const Gauge = z.object({ resource: z.string(), container: z.string().optional() });
export type Gauge = z.infer<typeof Gauge>;

const UsageQuestion = z.object({
  id: z.string(),
  target: Ref,
  /** Those of its pod template. They choose the pods if the copy has no scale subresource with a selector. */
  podLabels: z.record(z.string(), z.string()).optional(),
  gauges: z.array(Gauge),
});
export type UsageQuestion = z.infer<typeof UsageQuestion>;

/** CPU in thousandths, all else in its own unit. */
const Amount = z.number().nonnegative();
const Pods = z.object({ pods: z.int().nonnegative(), requests: Amount });

/** One gauge, over the pods that have not ended and are not terminating. Each is in one of three groups. */
const UsageSums = z.object({
  measured: Pods.extend({ usage: Amount }),
  /** Not serving yet, so what they use says nothing about the load. */
  unready: Pods,
  /** They may be serving, and have no sample to go by. */
  unmeasured: Pods,
  /** A container that requests none of the resource, which leaves the requests meaningless. */
  withoutRequest: z.string().optional(),
});
export type UsageSums = z.infer<typeof UsageSums>;

const UsageAnswer = z.union([
  /** In the order of the question's gauges. */
  z.object({ id: z.string(), sums: z.array(UsageSums) }),
  z.object({ id: z.string(), failure: z.string() }),
]);
export type UsageAnswer = z.infer<typeof UsageAnswer>;

/** To a member's watcher, under the key of the HPA that asks. */
export const usageQuestions = memberTopic("to", "usage.v1", UsageQuestion);

/** From a member's watcher, under the question's key. */
export const usageAnswers = memberTopic("from", "usage.v1", UsageAnswer);
