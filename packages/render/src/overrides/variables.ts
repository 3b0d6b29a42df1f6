import { isRecord } from "@skerry/kube";

export interface Member {
  readonly name: string;
  readonly labels?: Readonly<Record<string, string>> | undefined;
}

/** No shell variable has a dot after its name, so this matches no shell text. */
const DOTTED = /(\$?)\$\{(\s*(\w+)\.[^${}]*)(\}?)/g;
const LABELS = "cluster.labels.";

/** Fills in the variables in every string of a value. Keys stay as they are, and so does what is filled in. */
export const substitute = <T>(value: T, member: Member): T => mapStrings(value, (text) => fill(text, member));

/** The value that `substitute` turns into this one, for any member. */
export const escapeVariables = <T>(value: T): T =>
  mapStrings(value, (text) =>
    text.replaceAll(DOTTED, (match, _escape, _variable, root: string) =>
      isOurs(root) ? `$${match}` : match,
    ),
  );

function mapStrings<T>(value: T, map: (text: string) => string): T;
function mapStrings(value: unknown, map: (text: string) => string): unknown {
  if (typeof value === "string") return map(value);
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, map));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, field]) => [key, mapStrings(field, map)]));
}

/** Another root, as in ${server.port}, is for the program to fill in. */
const isOurs = (root: string) => isWithin(2, root.toLowerCase(), "cluster");

function fill(text: string, { name, labels = {} }: Member): string {
  return text.replaceAll(DOTTED, (match, escape: string, variable: string, root: string, close: string) => {
    if (!isOurs(root)) return match;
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
