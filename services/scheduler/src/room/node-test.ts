/** kube-scheduler's rules for which nodes a pod may use. Its rules about other pods are left to it. */
import { type Taint, tolerates } from "@skerry/api";
import { matchesLabels } from "@skerry/kube";
import * as z from "zod";

export interface NodeIdentity {
  readonly name?: string | undefined;
  /** Undefined for a member's totals, which stand for nodes of every sort. */
  readonly labels?: Readonly<Record<string, string>> | undefined;
  readonly taints?: readonly Taint[] | undefined;
}

export interface NodeTest {
  /** The same for pods that are admitted by the same nodes. */
  readonly id: string;
  admits(node: NodeIdentity): boolean;
}

const text = z.string().optional();

const Requirement = z.object({
  key: z.string(),
  operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
  values: z.array(z.string()).default([]),
});
type Requirement = z.infer<typeof Requirement>;

const Requirements = z.array(Requirement).default([]);

// What does not parse would be refused by the member, and limits nothing here.
const Where = z.object({
  nodeName: text.catch(undefined),
  nodeSelector: z.record(z.string(), z.string()).catch({}),
  terms: z
    .array(z.object({ matchExpressions: Requirements, matchFields: Requirements }))
    .optional()
    .catch(undefined),
  tolerations: z.array(z.object({ key: text, operator: text, value: text, effect: text })).catch([]),
});

export function nodeTestOf(where: unknown, id: string): NodeTest {
  const { nodeName, nodeSelector, terms, tolerations } = Where.parse(where);
  const bars = (taint: Taint) =>
    taint.effect !== "PreferNoSchedule" && !tolerations.some((toleration) => tolerates(toleration, taint));

  return {
    id,
    admits({ name, labels, taints = [] }) {
      if (!labels) return true;
      if ((nodeName && nodeName !== name) || taints.some(bars)) return false;
      if (!matchesLabels({ matchLabels: nodeSelector }, labels)) return false;
      return (
        terms?.some(
          ({ matchExpressions, matchFields }) =>
            // An empty term matches no node.
            matchExpressions.length + matchFields.length > 0 &&
            matchExpressions.every((requirement) => meets(requirement, labels)) &&
            matchFields.every((requirement) => meets(requirement, { "metadata.name": name ?? "" })),
        ) ?? true
      );
    },
  };
}

function meets({ key, operator, values }: Requirement, labels: Readonly<Record<string, string>>): boolean {
  if (operator !== "Gt" && operator !== "Lt") {
    return matchesLabels({ matchExpressions: [{ key, operator, values }] }, labels);
  }
  const lead = integerOf(labels[key]) - integerOf(values[0]);
  return operator === "Gt" ? lead > 0 : lead < 0;
}

const integerOf = (digits = "") => (/^[-+]?\d+$/.test(digits) ? Number(digits) : Number.NaN);
