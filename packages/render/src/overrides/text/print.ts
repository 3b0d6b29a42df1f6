/** Prints a tree in the layout of the text that it came from. */
import { type Document, isMap, isScalar, isSeq, Scalar } from "yaml";
import { checkSize } from "../size.ts";
import { keyOf } from "./read.ts";

const NESTED_KEY = /^( *)[^\s#-].*:\r?\n\1( {1,8})[^\s#-]/m;
const FLUSH_LIST = /^( *)[^\s#-].*:\r?\n\1- /m;

export function printYaml(document: Document, original: string): string {
  const text = document.toString({
    indent: NESTED_KEY.exec(original)?.[2]?.length ?? 2,
    indentSeq: !FLUSH_LIST.test(original),
    flowCollectionPadding: /[:-] [[{] /.test(original),
    lineWidth: 0,
    doubleQuotedAsJSON: true,
  });
  return original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}

export function printJson(tree: unknown, original: string): string {
  const indent = /\n([ \t]{1,8})/.exec(original.trim())?.[1] ?? "";

  function print(node: unknown, margin: string): string {
    if (isScalar(node)) return node.type === Scalar.PLAIN ? String(node.value) : JSON.stringify(node.value);
    const inner = margin + indent;
    const enclose = (open: string, entries: string[], close: string) => {
      const text = entries.length > 0 ? inner + entries.join(`,${inner}`) + margin : "";
      checkSize(text.length);
      return open + text + close;
    };
    if (isSeq(node))
      return enclose(
        "[",
        node.items.map((item) => print(item, inner)),
        "]",
      );
    const pairs = isMap(node) ? node.items : [];
    const colon = indent ? ": " : ":";
    return enclose(
      "{",
      pairs.map(({ key, value }) => JSON.stringify(keyOf(key)) + colon + print(value, inner)),
      "}",
    );
  }
  return print(tree, indent && "\n") + original.slice(original.trimEnd().length);
}
