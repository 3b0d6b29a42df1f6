/** The overriders that edit a pod's containers. */
import type { OverrideRule } from "@skerry/api";
import { isRecord, listAt, valueAt, without } from "@skerry/kube";
import { overrideImage } from "./image.ts";
import { checkSize, sizeOf } from "./size.ts";

type Container = Record<string, unknown>;
type Edits<Field extends keyof OverrideRule> = NonNullable<OverrideRule[Field]>;

interface Choice {
  readonly podSpecPath: readonly string[];
  readonly names: readonly string[] | undefined;
  /** Whether no names means the init containers too. */
  readonly init: boolean;
}

export function editContainers(
  manifest: unknown,
  { podSpecPath, names, init }: Choice,
  edit: (container: Container) => Container,
): unknown {
  let written = 0;
  function editChosen(container: unknown) {
    if (!isRecord(container) || (names && !names.some((name) => name === container["name"])))
      return container;
    const edited = edit(container);
    checkSize((written += sizeOf(edited)));
    return edited;
  }
  const lists = names || init ? ["initContainers", "containers"] : ["containers"];
  return lists.reduce((result, list) => mapAt(result, [...podSpecPath, list], editChosen), manifest);
}

function mapAt(value: unknown, [key, ...rest]: readonly string[], map: (item: unknown) => unknown): unknown {
  if (key === undefined) return Array.isArray(value) ? value.map(map) : value;
  if (!isRecord(value) || !Object.hasOwn(value, key)) return value;
  return { ...value, [key]: mapAt(value[key], rest, map) };
}

export function withImage(container: Container, parts: Edits<"image">): Container {
  const { image } = container;
  return typeof image === "string" && image
    ? { ...container, image: overrideImage(image, parts) }
    : container;
}

export function withWords(container: Container, field: "command" | "args", edits: Edits<"args">): Container {
  const { set, remove = [], prepend = [], append = [] } = edits;
  const base = set ?? listAt(container, field);
  const words = [...prepend, ...base.filter((word) => !remove.some((gone) => gone === word)), ...append];
  if (field === "command" && !set && base.length === 0 && words.length > 0) {
    throw new Error(
      `the container ${String(container["name"])} has no command to add to, and its image's entrypoint would be lost; use set, or args`,
    );
  }
  return withList(container, field, words);
}

export function withEnv(
  container: Container,
  { set = {}, valueFrom = {}, remove = [], onlyExisting }: Edits<"env">,
): Container {
  const twice = Object.keys(set).find((name) => Object.hasOwn(valueFrom, name));
  if (twice !== undefined) throw new Error(`${twice} is in both set and valueFrom; keep one`);

  // Sorted, as the hub stores a map. Sources come first, so that a value can refer to one as $(NAME).
  const entries = [
    ...Object.keys(valueFrom)
      .sort()
      .map((name) => ({ name, valueFrom: valueFrom[name] })),
    ...Object.keys(set)
      .sort()
      .map((name) => ({ name, value: set[name] })),
  ];
  const byName = new Map<unknown, unknown>(entries.map((entry) => [entry.name, entry]));
  const gone = new Set<unknown>(remove.filter((name) => !byName.has(name)));
  const kept = listAt(container, "env").filter((entry) => !gone.has(nameOf(entry)));
  const present = new Set(kept.map(nameOf));
  return withList(container, "env", [
    ...kept.map((entry) => byName.get(nameOf(entry)) ?? entry),
    ...entries.filter(({ name }) => !onlyExisting && !present.has(name)),
  ]);
}

const nameOf = (entry: unknown) => valueAt(entry, "name");

const withList = (container: Container, field: string, list: readonly unknown[]): Container =>
  list.length > 0 ? { ...container, [field]: list } : without(container, field);
