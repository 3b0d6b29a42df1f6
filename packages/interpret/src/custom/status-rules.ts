/** A ResourceType's rules for the hub's status. Each replaces one field of what the kind's own fold gave. */
import type { ResourceTypeSpec } from "@skerry/api";
import {
  digestOf,
  type KubeObject,
  messageOf,
  parsePath,
  type Path,
  valueAt,
  withValueAt,
} from "@skerry/kube";
import * as z from "zod";
import { foldConditions } from "../fold/conditions.ts";
import { inAll } from "../fold/parts.ts";
import type { Interpreter, Part, Refine, Spread } from "../interpreter.ts";
import { withoutBlanks } from "../status-fields.ts";
import { expressionAt } from "./expression.ts";

type Rule = NonNullable<ResourceTypeSpec["status"]>[number];
/** Throws an error that names the rule. */
type Evaluate = (source: KubeObject, spread: Spread) => unknown;

export function statusRulesOf(rules: readonly Rule[], at: string, base: Interpreter): Partial<Interpreter> {
  if (rules.length === 0) return {};
  if (base.crd && !base.fold)
    return { statusProblem: `${at}: the CRD ${base.crd} has no status subresource: add one` };

  const fields = rules.map((rule, index) => {
    const path = parsePath(rule.path).slice(1);
    try {
      return { path, evaluate: evaluatorOf(rule, path, `${at}[${index}]`) };
    } catch (error) {
      return { path, flaw: messageOf(error) };
    }
  });
  const refine: Refine = (folded, source, spread) => {
    let [status, problem] = [folded, fields.find(({ flaw }) => flaw)?.flaw];
    const isHeard = spread.parts.every(hasSpoken);
    for (const { path, evaluate } of fields) {
      const result = evaluate && attempt(evaluate, source, spread);
      problem ??= result?.problem;
      // What was true of every member cannot stand once one of them is silent.
      const held = isHeard ? valueAt(source, "status", ...path) : undefined;
      const value = result && !result.problem ? (result.value ?? undefined) : held;
      if (value !== undefined || valueAt(status, ...path) !== undefined)
        status = withValueAt(status, path, value);
    }
    if (!problem || status["observedGeneration"] === undefined) return { status, problem };
    const observedGeneration = valueAt(source, "status", "observedGeneration") ?? 0;
    return { status: { ...status, observedGeneration }, problem };
  };
  return { fold: base.fold ?? (() => ({})), refine, statusProblem: fields.find(({ flaw }) => flaw)?.flaw };
}

const hasSpoken = ({ status }: Part) => withoutBlanks(status) !== undefined;

/** A rule that fails only for want of a member's status is not at fault, and has no value for now. */
function attempt(
  evaluate: Evaluate,
  source: KubeObject,
  spread: Spread,
): { value?: unknown; problem?: string } {
  try {
    return { value: evaluate(source, spread) };
  } catch (error) {
    const parts = spread.parts.filter(hasSpoken);
    if (parts.length === 0) return {};
    if (parts.length === spread.parts.length) return { problem: messageOf(error) };
    return { ...attempt(evaluate, source, { ...spread, parts }), value: undefined };
  }
}

function evaluatorOf({ fold, expression }: Rule, path: Path, at: string): Evaluate {
  if (fold === "Conditions") return (source, spread) => foldConditions(source, spread, path);
  if (fold) return (_, { parts }) => combine(fold, parts, path, `${at}.fold`);
  const evaluate = expressionAt(`${at}.expression`, expression ?? "", z.unknown());
  return (self, { parts }) =>
    evaluate({
      // An expression that read its own last result could change at every write.
      self: { ...self, status: undefined, metadata: { ...self.metadata, resourceVersion: undefined } },
      members: parts.map(({ name, replicas = 0, status = {} }) => ({ name, replicas, status })),
    });
}

function combine(
  fold: Exclude<Rule["fold"], "Conditions" | undefined>,
  parts: readonly Part[],
  path: Path,
  at: string,
) {
  const values = parts
    .map(({ status }) => valueAt(status, ...path))
    .filter((value) => value !== undefined && value !== null);
  const all = <Value>(schema: z.ZodType<Value>, words: string): Value => {
    const result = schema.safeParse(values);
    if (!result.success) throw new Error(`${at}: ${fold} needs ${words} at .status.${path.join(".")}`);
    return result.data;
  };
  const ordered = () =>
    all(z.union([z.array(z.number()), z.array(z.string())]), "numbers or strings").toSorted((a, b) =>
      a < b ? -1 : Number(a > b),
    );
  switch (fold) {
    case "Sum":
      return all(z.array(z.number()), "numbers").reduce((a, b) => a + b, 0);
    case "Min":
      return ordered()[0];
    case "Max":
      return ordered().at(-1);
    case "First":
      return values[0];
    case "Union": {
      const items = all(z.array(z.array(z.unknown())), "lists").flat();
      return [...new Map(items.map((item) => [digestOf(item), item])).values()];
    }
    case "All":
      all(z.array(z.boolean()), "booleans");
      return inAll(parts, ({ status }) => valueAt(status, ...path) === true);
    case "Any":
      return all(z.array(z.boolean()), "booleans").includes(true);
  }
}
