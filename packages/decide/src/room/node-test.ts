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

export type NodeTest = (node: NodeIdentity) => boolean;

const Text = z.string().optional();

const Requirement = z.object({
  key: z.string(),
  operator: z.enum(["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"]),
  values: z.array(z.string()).default([]),
});
type Requirement = z.infer<typeof Requirement>;

const Requirements = z.array(Requirement).default([]);

// What does not parse would be refused by the member, and limits nothing here.
const Where = z.object({
  nodeName: Text.catch(undefined),
  nodeSelector: z.record(z.string(), z.string()).default({}).catch({}),
  terms: z
    .array(z.object({ matchExpressions: Requirements, matchFields: Requirements }))
    .optional()
    .catch(undefined),
  tolerations: z
    .array(z.object({ key: Text, operator: Text, value: Text, effect: Text }))
    .default([])
    .catch([]),
});

/** Pods differ in where they may run far less than in what they ask for, but users' text has no bound. */
const MAX_REMEMBERED = 1024;
const remembered = new Map<string, NodeTest>();

/** Pods that ask for the same nodes mostly get the same function, which lets its answers be kept. */
export function nodeTestOf(where: unknown): NodeTest {
  const text = JSON.stringify(where);
  let test = remembered.get(text);
  if (!test) {
    if (remembered.size >= MAX_REMEMBERED) remembered.clear();
    remembered.set(text, (test = compile(where)));
  }
  return test;
}

function compile(where: unknown): NodeTest {
  const { nodeName, nodeSelector, terms, tolerations } = Where.parse(where);
  const bars = (taint: Taint) =>
    taint.effect !== "PreferNoSchedule" && !tolerations.some((toleration) => tolerates(toleration, taint));

  return ({ name, labels, taints = [] }) => {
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
