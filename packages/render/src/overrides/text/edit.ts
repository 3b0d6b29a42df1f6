import type { PatchOperation } from "@skerry/api";
import { isRecord } from "@skerry/kube";
import { isMap, isNode, isScalar, isSeq, type Node, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { digitsOf, keysOf } from "../pointer.ts";
import { keyOf, plain } from "./read.ts";

/** All that some version of YAML takes for another type, such as `no`, `1e3`, `12:30`, `2025-01-01` and `<<`. */
const AMBIGUOUS = /^([-+]?([._\d]|e[-+]?\d)|(|~|=|<<|y|n|yes|no|on|off|true|false|null)$)/i;
/** The library would print these as block scalars that lose the spaces. */
const PADDED = /^\s|[ \t]\n*$/;

/** Makes in a syntax tree, in place, the edits of a patch that is known to apply to its value. */
export function patchTree(tree: unknown, patch: readonly PatchOperation[]): Node {
  // In a list of one, the root is replaced like any other node.
  const holder = Object.assign(new YAMLSeq(), { items: [tree] });
  const keysTo = (pointer: string) => ["0", ...keysOf(pointer)];

  for (const { op, path, from = "", value } of patch) {
    const keys = keysTo(path);
    const inserts = op !== "replace" && path !== "";
    if (op === "remove") remove(holder, keys);
    else if (op === "add" || op === "replace") put(holder, keys, nodeOf(value), inserts);
    else if (op === "copy" || (op === "move" && from !== path)) {
      const source = nodeAt(holder, keysTo(from)).clone();
      if (op === "move") remove(holder, keysTo(from));
      put(holder, keys, source, inserts);
    }
  }
  return nodeAt(holder, ["0"]);
}

function nodeAt(root: Node, keys: readonly string[]): Node {
  return keys.reduce((parent, key) => {
    const child = isMap(parent) ? pairOf(parent, key)?.value : isSeq(parent) && parent.items[Number(key)];
    if (!isNode(child)) throw new Error(`${key} is not written out there`);
    return child;
  }, root);
}

const pairOf = (map: YAMLMap, key: string) => map.items.find((pair) => keyOf(pair.key) === key);

function remove(root: Node, keys: readonly string[]): void {
  const [parent, key = ""] = [nodeAt(root, keys.slice(0, -1)), keys.at(-1)];
  if (isSeq(parent)) parent.items.splice(Number(key), 1);
  if (isMap(parent)) parent.items = parent.items.filter((pair) => keyOf(pair.key) !== key);
}

function put(root: Node, keys: readonly string[], node: unknown, inserts: boolean): void {
  const [parent, key = ""] = [nodeAt(root, keys.slice(0, -1)), keys.at(-1)];
  if (isSeq(parent)) {
    const index = key === "-" ? parent.items.length : Number(key);
    if (inserts) parent.items.splice(index, 0, node);
    else parent.items[index] = inPlaceOf(parent.items[index], node);
  } else if (isMap(parent)) {
    const pair = pairOf(parent, key);
    if (pair) pair.value = inPlaceOf(pair.value, node);
    else parent.items.push(new Pair(nodeOf(key), node));
  }
}

/** The comments at a place outlive its value. */
function inPlaceOf(old: unknown, node: unknown): unknown {
  if (!isNode(old) || !isNode(node)) return node;
  const { comment, commentBefore, spaceBefore } = old;
  // Above a map or a list, a comment is about its first entry.
  return Object.assign(node, { comment }, isScalar(old) && { commentBefore, spaceBefore });
}

function nodeOf(value: unknown): Node {
  if (typeof value === "string") return Object.assign(new Scalar(value), { type: styleOf(value) });
  if (Array.isArray(value)) return Object.assign(new YAMLSeq(), { items: value.map(nodeOf) });
  const digits = digitsOf(value);
  if (digits !== undefined) return plain(digits);
  // A float of YAML 1.1 has a dot.
  if (!isRecord(value)) return plain(JSON.stringify(value).replace(/^(-?\d+)e/, "$1.0e"));
  // Sorted, as the hub stores a map, so that a preview from files gives the same text.
  const items = Object.keys(value)
    .sort()
    .map((key) => new Pair(nodeOf(key), nodeOf(value[key])));
  return Object.assign(new YAMLMap(), { items });
}

/** The library still quotes what the syntax does not allow in this style. */
function styleOf(text: string): Scalar.Type | undefined {
  if (AMBIGUOUS.test(text) || PADDED.test(text)) return Scalar.QUOTE_DOUBLE;
  return text.includes("\n") ? Scalar.BLOCK_LITERAL : undefined;
}
