import { clusters } from "@skerry/api";
import { groupKindOf, listAt, Ref, UserError, valueAt } from "@skerry/kube";
import { type CloudEvent, EVENT_TYPE_PREFIX, eventSchemas } from "./events.ts";

export interface EventFilter {
  /** Types or areas, with commas between. */
  readonly type?: string | undefined;
  readonly namespace?: string | undefined;
  readonly member?: string | undefined;
}

/** `object.kind` is in any case, with or without its group. */
export function filterOf(
  { type, namespace, member }: EventFilter,
  object?: { kind: string; name: string },
): (event: CloudEvent) => boolean {
  const types = type?.split(",").map(typeNamed);
  const isKind = (groupKind: string) =>
    [groupKind, groupKind.split(".")[0]].some((name) => name?.toLowerCase() === object?.kind.toLowerCase());
  const members = [member, isKind(groupKindOf(clusters)) ? object?.name : undefined].filter(
    (name) => name !== undefined,
  );

  return (event) => {
    const resource = Ref.safeParse(event.data["resource"]).data;
    const isNamed =
      !object ||
      isKind(groupKindOf(clusters)) ||
      (resource?.name === object.name && isKind(groupKindOf(resource)));
    return (
      isNamed &&
      (types?.some((wanted) => covers(wanted, event.type)) ?? true) &&
      (namespace === undefined || resource?.namespace === namespace) &&
      members.every((name) => membersOf(event).includes(name))
    );
  };
}

const covers = (wanted: string, type: string) => `${type}.`.startsWith(`${EVENT_TYPE_PREFIX}${wanted}.`);

function typeNamed(text: string): string {
  const wanted = text.trim().replace(EVENT_TYPE_PREFIX, "").replace(/\.\*$/, "");
  const known = Object.keys(eventSchemas);
  if (known.some((name) => covers(wanted, EVENT_TYPE_PREFIX + name))) return wanted;
  throw new UserError(`there is no event or area ${JSON.stringify(text)}`, `There are: ${known.join(", ")}.`);
}

const membersOf = ({ data }: CloudEvent): unknown[] => [
  data["cluster"],
  ...["clusters", "previous", "away", "owed"]
    .flatMap((field) => listAt(data, field))
    .map((entry) => valueAt(entry, "name") ?? entry),
];
