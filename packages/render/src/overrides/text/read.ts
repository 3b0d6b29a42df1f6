/** Reads YAML, and JSON as a part of it, into a tree whose scalars keep their spelling. */
import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  YAMLMap,
  YAMLSeq,
} from "yaml";
import { MAX_DEPTH, MIB } from "../size.ts";

/** What aliases may add, at a character for each of a scalar's and this much for each node. */
const MAX_EXPANSION = 3 * MIB;
const NODE_COST = 32;

/** With the failsafe schema every scalar is a string, so `0755`, `1.0` and `on` are printed as they came. */
export function parseTree(text: string): Document {
  // The library's own check of keys takes quadratic time.
  const document: Document = parseDocument(text, { schema: "failsafe", uniqueKeys: false });
  const [error] = document.errors;
  if (error?.code === "MULTIPLE_DOCS") {
    throw new Error("it holds several YAML documents; give each a field of its own");
  }
  if (error) throw new Error(`it is not YAML: ${error.message.replace(/:?\n[^]*/, "")}`);

  const { contents } = document;
  if (isCollection(contents)) return document;
  if (valueOf(contents) !== null) throw new Error("it holds neither a map nor a list in YAML or JSON");
  const { commentBefore, comment } = contents ?? {};
  document.contents = Object.assign(new YAMLMap(), { commentBefore, comment });
  return document;
}

/** A copy of a tree in which aliases and merge keys are written out. */
export function expand(root: unknown): Node {
  const anchors = new Map<string, Node>();
  const targets = new Map<Node, Node | undefined>();
  let expansion = 0;

  function copy(node: unknown, depth: number, aliased: boolean): Node {
    if (!isNode(node)) return plain("");
    if (depth > MAX_DEPTH) throw new Error(`it is circular, or more than ${MAX_DEPTH} levels deep`);
    if (aliased) expansion += NODE_COST + (isScalar(node) ? String(node.value).length : 0);
    if (expansion > MAX_EXPANSION) throw new Error("its aliases expand to too much; write them out");

    if (isAlias(node)) {
      // An anchor's name can be used again, and an alias means the last one before it.
      if (!aliased) targets.set(node, anchors.get(node.source));
      const target = targets.get(node);
      if (!target) throw new Error(`the alias *${node.source} has no anchor`);
      return copy(target, depth + 1, true);
    }
    if (node.anchor && !aliased) anchors.set(node.anchor, node);

    const child = (item: unknown) => copy(item, depth + 1, aliased);
    const bare = { anchor: undefined };
    if (isScalar(node)) return Object.assign(new Scalar(node.value), node, bare);
    if (isSeq(node)) return Object.assign(new YAMLSeq(), node, bare, { items: node.items.map(child) });
    const pairs = node.items.map(({ key, value }) => new Pair(child(key), child(value)));
    return Object.assign(new YAMLMap(), node, bare, { items: merged(pairs) });
  }
  return copy(root, 0, false);
}

/** A map's own keys win over merged ones, and of those the first. */
function merged(pairs: readonly Pair[]): Pair[] {
  const seen = new Set<string>();
  const isNew = ({ key }: Pair) => !seen.has(keyOf(key)) && Boolean(seen.add(keyOf(key)));
  const twice = pairs.find((pair) => !isMerge(pair) && !isNew(pair));
  if (twice) throw new Error(`it has the key ${keyOf(twice.key)} twice in one map`);

  return pairs.flatMap((pair) => {
    if (!isMerge(pair)) return [pair];
    return (isSeq(pair.value) ? pair.value.items : [pair.value]).flatMap((source) => {
      if (!isMap(source)) throw new Error("it has a merge key << whose value is not a map");
      return source.items.filter(isNew);
    });
  });
}

const isMerge = ({ key }: Pair) => isScalar(key) && key.type === Scalar.PLAIN && key.value === "<<";

export function keyOf(key: unknown): string {
  if (!isScalar(key)) throw new Error("it has a key that is a map or a list, which no pointer can name");
  return String(key.value);
}

export const plain = (text: string): Scalar => Object.assign(new Scalar(text), { type: Scalar.PLAIN });

/** The JSON that an expanded tree stands for. */
export function valueOf(node: unknown): unknown {
  if (isSeq(node)) return node.items.map(valueOf);
  if (isMap(node))
    return Object.fromEntries(node.items.map(({ key, value }) => [keyOf(key), valueOf(value)]));
  if (!isScalar(node)) return null;
  return node.type === Scalar.PLAIN && !node.tag ? resolvePlain(String(node.value)) : node.value;
}

/** Only `test` sees these values. What YAML's versions disagree on, such as `on` and `0755`, stays text. */
function resolvePlain(text: string): unknown {
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return text.toLowerCase() === "true";
  if (!/^-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?$/.test(text)) return text;
  const number = Number(text);
  if (/^-?\d+$/.test(text) && !Number.isSafeInteger(number)) return { $int64: text };
  return Number.isFinite(number) ? number : text;
}
