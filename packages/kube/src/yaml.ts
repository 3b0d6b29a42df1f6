import { parse, stringify } from "yaml";
import { stringifyJson } from "./json.ts";

/** Kubernetes reads YAML 1.1, in which an unquoted `on` or `no` is not a string. */
export const yamlOf = (document: unknown, { sorted = false } = {}): string =>
  stringify(parse(stringifyJson(document), { intAsBigInt: true }), {
    version: "1.1",
    lineWidth: 0,
    sortMapEntries: sorted,
  });
