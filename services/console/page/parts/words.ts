import type { Failure } from "../api/contract.ts";

export const classes = (...names: unknown[]): string => names.filter((name) => name).join(" ");

export const sentence = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const explained = ({ message, nextStep }: Failure): string =>
  `${sentence(message)}. ${nextStep}`.trim();

const FIGURES = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });

export const figure = (value: number): string => FIGURES.format(value);

export const countOf = (count: number, noun: string): string =>
  `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;

/** A key is `Kind.group/namespace/name`. */
export function partsOf(key: string) {
  const [groupKind = "", namespace = "", name = ""] = key.split("/");
  return { groupKind, kind: groupKind.split(".")[0] ?? "", namespace, name };
}

export function keyOf(ref: {
  apiVersion: string;
  kind: string;
  namespace?: string | undefined;
  name: string;
}) {
  const group = ref.apiVersion.includes("/") ? `.${ref.apiVersion.split("/")[0]}` : "";
  return `${ref.kind}${group}/${ref.namespace ?? ""}/${ref.name}`;
}
