/**
 * JSON patch (RFC 6902). The library makes the edits, but even with validation it finds inherited keys
 * such as `constructor`, wraps large indexes around, and does not check where a move or a copy lands.
 * So every pointer is resolved here first, and those two are taken apart into a remove and an add.
 */
import type { PatchOperation } from "@skerry/api";
import { messageOf, sameJson } from "@skerry/kube";
import library from "fast-json-patch";
import { isIndex, isObject, keysOf, pointerOf, resolve } from "./pointer.ts";
import { checkSize, sizeOf } from "./size.ts";

/** A patched copy, which shares nothing with the document or the operations. */
export function patched(document: unknown, operations: readonly PatchOperation[]): unknown {
  let result = copyOf(document);
  // Nothing is given back for a removal, or copying and removing by turns could go on for minutes.
  let written = 0;
  function counted(value: unknown) {
    checkSize((written += sizeOf(value)));
    return copyOf(value);
  }

  for (const [index, operation] of operations.entries()) {
    try {
      result = apply(result, operation, counted);
    } catch (error) {
      const { op, path } = operation;
      throw new Error(`operation ${index} (${op} ${path}): ${messageOf(error)}`, { cause: error });
    }
  }
  return result;
}

function apply(document: unknown, operation: PatchOperation, counted: (value: unknown) => unknown): unknown {
  const { op, path, from, value } = operation;
  if (op === "remove") return remove(document, path);

  if (op === "move" || op === "copy") {
    if (from === undefined) throw new Error("it needs from");
    const source = counted(resolve(document, keysOf(from)));
    if (op === "copy") return add(document, path, source);
    if (path.startsWith(`${from}/`)) throw new Error(`${from} cannot move into itself`);
    return path === from ? document : add(remove(document, from), path, source);
  }

  if (value === undefined) throw new Error("it needs a value");
  if (op === "add") return add(document, path, counted(value));
  const found = resolve(document, keysOf(path));
  if (op === "replace") return edit(document, { op, path, value: counted(value) });
  if (!sameJson(found, value)) throw new Error("the value there is another");
  return document;
}

function add(document: unknown, path: string, value: unknown): unknown {
  const keys = keysOf(path);
  const last = keys.pop();
  if (last === undefined) return value;

  const parent = resolve(document, keys);
  if (Array.isArray(parent)) {
    if (last !== "-" && !(isIndex(last) && Number(last) <= parent.length)) {
      throw new Error(
        `${last} is no place in a list of ${parent.length}; use 0 to ${parent.length}, or - for the end`,
      );
    }
  } else if (!isObject(parent)) {
    throw new Error(`${pointerOf(keys)} is neither an object nor a list`);
  }
  return edit(document, { op: "add", path, value });
}

function remove(document: unknown, path: string): unknown {
  if (path === "") throw new Error("the whole document cannot be removed");
  resolve(document, keysOf(path));
  return edit(document, { op: "remove", path });
}

function edit(document: unknown, operation: library.Operation): unknown {
  const [reserved] = /\/(__proto__|constructor\/prototype)(?=\/|$)/.exec(operation.path) ?? [];
  if (reserved) throw new Error(`a path cannot go through ${reserved}`);
  return library.applyOperation(document, operation, true).newDocument;
}

/** Also drops the fields that are undefined, as sending it would. */
const copyOf = (value: unknown): unknown => JSON.parse(JSON.stringify(value));
