import * as z from "zod";
import { define, keyedBy, objectWith, rules } from "../definition.ts";
import { Duration } from "../duration.ts";

/** Serves every policy that names no other. */
export const DEFAULT_PROFILE = "default";

const PluginName = z.enum([
  "ServedApis",
  "TaintToleration",
  "ResourceFit",
  "LeastAllocated",
  "MostAllocated",
  "BalancedAllocation",
]);
export type PluginName = z.infer<typeof PluginName>;

const Weight = z.int().min(0).max(100).default(1).describe("What its scores are multiplied by.");

const Plugin = z.object({
  name: PluginName.describe("The built-in plug-in."),
  enabled: z.boolean().default(true).describe("Whether it runs."),
  weight: Weight,
});

const Path = z.string().min(1).max(1024).optional();

const Webhook = z
  .object({
    name: z.string().min(1).max(63).describe("What messages call it."),
    urlPrefix: z
      .string()
      .max(2048)
      .regex(/^https?:\/\/[^\s]+$/)
      .describe("Where it listens. The scheduler's --allow-urls must cover each of its URLs."),
    filterPath: Path.describe("Asked, for each member, whether it may be used."),
    scorePath: Path.describe("Asked, for each member, how good it is."),
    selectPath: Path.describe("Asked, once, which of the scored members to use."),
    weight: Weight,
    httpTimeout: Duration.default("5s").describe("How long each call may take, up to 30s."),
    caData: z
      .string()
      .max(65_536)
      .optional()
      .describe(
        "The authorities that its certificate is checked against: PEM, in base64. Absent: the system's.",
      ),
  })
  .meta(
    rules({
      rule: "has(self.filterPath) || has(self.scorePath) || has(self.selectPath)",
      message: "needs a filterPath, a scorePath or a selectPath",
    }),
  );
export type Webhook = z.infer<typeof Webhook>;

const Spec = z
  .object({
    plugins: z
      .array(Plugin)
      .max(16)
      .meta(keyedBy("name"))
      .optional()
      .describe("Changes to the defaults, which are all but MostAllocated, each of weight 1."),
    webhooks: z
      .array(Webhook)
      .max(8)
      .meta(keyedBy("name"))
      .optional()
      .describe(
        "HTTP plug-ins that speak KubeAdmiral's v1alpha1 protocol. One that fails postpones the decision.",
      ),
  })
  .describe("The plug-ins.");
export type ProfileSpec = z.infer<typeof Spec>;

export const SchedulerProfile = objectWith(Spec, z.never());
export type SchedulerProfile = z.infer<typeof SchedulerProfile>;

export const schedulerProfiles = define({
  kind: "SchedulerProfile",
  plural: "schedulerprofiles",
  namespaced: false,
  description: `Chooses and weights the scheduler's plug-ins. The one named ${DEFAULT_PROFILE} serves policies that name none.`,
  spec: Spec,
  columns: [{ name: "Webhooks", type: "string", jsonPath: ".spec.webhooks[*].name" }],
});
