import { stringifyJson } from "@skerry/kube";
import { parse, stringify } from "yaml";
import { printable } from "./table.ts";

export type Format = "json" | "yaml";

/** Kubernetes reads YAML 1.1, in which an unquoted `on` or `no` is not a string. */
export const yamlOf = (document: unknown, { sorted = false } = {}): string =>
  stringify(parse(stringifyJson(document), { intAsBigInt: true }), {
    version: "1.1",
    lineWidth: 0,
    sortMapEntries: sorted,
  });

export function printDocument(document: unknown, format: Format): void {
  if (format === "json") console.log(stringifyJson(document, 2));
  else process.stdout.write(yamlOf(document));
}

export const printLines = (lines: readonly string[]): void => console.log(lines.map(printable).join("\n"));

export const countOf = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** On standard error, so that it spoils no document. */
export const warn = (message: string): void => console.error(printable(`warning: ${message}`));
