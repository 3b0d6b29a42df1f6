import { type KubeObject, messageOf, parseQuantity, UserError } from "@skerry/kube";
import { parse } from "yaml";
import * as z from "zod";

/** On a member's Namespace. The rest of the annotation's name is a workload's. */
export const LOAD_PREFIX = "load.skerry.dev/";

const Quantity = z
  .union([z.string(), z.number()])
  .transform((given) => parseQuantity(given) ?? -1)
  .pipe(z.number().nonnegative("it must be a quantity, such as 250m or 1Gi"));

const Usage = z.strictObject({ cpu: Quantity.default(0), memory: Quantity.default(0) });
/** In cores and bytes. */
export type Usage = z.infer<typeof Usage>;

const Load = z.strictObject({
  /** Shared among the ready pods. */
  total: Usage.prefault({}),
  /** Used by each running pod. */
  each: Usage.prefault({}),
  absent: z.boolean().default(false),
  /** Chooses the pods, in place of the workload's name. */
  labels: z.record(z.string(), z.string()).optional(),
  /** By default the pod's first. */
  container: z.string().optional(),
});
export type LoadSetting = z.input<typeof Load>;
export type Load = z.infer<typeof Load> & { readonly workload: string };

export function loadsOf({ metadata }: KubeObject): Load[] {
  return Object.entries(metadata.annotations ?? {})
    .filter(([key]) => key.startsWith(LOAD_PREFIX))
    .map(([key, text]) => {
      try {
        return { ...Load.parse(parse(text, { logLevel: "error" })), workload: key.slice(LOAD_PREFIX.length) };
      } catch (error) {
        const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
        const cause = issue ? [...issue.path, issue.message].join(": ") : messageOf(error).split("\n")[0];
        throw new UserError(
          `the annotation ${key} of the namespace ${metadata.name} is wrong: ${cause}`,
          "Set it to a load such as `total: {cpu: 2}`, or remove it.",
        );
      }
    });
}
