import { isRecord } from "@skerry/kube";

export interface Member {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>> | undefined;
}

/** No shell variable has a dot after its name, so this matches no shell text. */
const DOTTED = /(\$?)\$\{(\s*(\w+)\.[^${}]*)(\}?)/g;
const LABELS = "cluster.labels.";

/** Fills in the variables in every string of a value. Keys stay as they are, and so does what is filled in. */
export function substitute<T>(value: T, member: Member): T;
export function substitute(value: unknown, member: Member): unknown {
  if (typeof value === "string") return fill(value, member);
  if (Array.isArray(value)) return value.map((item: unknown) => substitute(item, member));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, substitute(field, member)]));
}

function fill(text: string, { name, labels = {} }: Member): string {
  return text.replaceAll(DOTTED, (match, escape: string, variable: string, root: string, close: string) => {
    // Such as ${server.port}, which is for the program to fill in.
    if (!isWithin(2, root.toLowerCase(), "cluster")) return match;
    if (escape) return match.slice(1);
    if (close && variable === "cluster.name") return name;
    if (!close || !variable.startsWith(LABELS)) {
      throw new Error(
        `unknown variable ${match}; use \${cluster.name} or \${cluster.labels.KEY}, or double the $ to keep the text`,
      );
    }
    const key = variable.slice(LABELS.length);
    const value = Object.hasOwn(labels, key) ? labels[key] : undefined;
    if (value !== undefined) return value;
    throw new Error(`${name} has no label ${key}; label the Cluster, or give the rule a clusterSelector`);
  });
}

/** Whether so many insertions, deletions or replacements turn one word into the other. */
function isWithin(edits: number, a: string, b: string): boolean {
  if (Math.abs(a.length - b.length) > edits) return false;
  if (a === "" || b === "") return true;
  const [restOfA, restOfB] = [a.slice(1), b.slice(1)];
  if (a[0] === b[0]) return isWithin(edits, restOfA, restOfB);
  return (
    isWithin(edits - 1, restOfA, restOfB) ||
    isWithin(edits - 1, restOfA, b) ||
    isWithin(edits - 1, a, restOfB)
  );
}
