/** The parameters that are passed on to a member. Each is given at most once, and has one spelling. */
import * as z from "zod";
import { wrongField } from "../refusal.ts";

/** A right is checked when a watch begins, so none may last. */
export const MAX_WATCH_S = 300;

const once = z.tuple([z.string()], "it must be given once").transform(([value]) => value);
const matching = (pattern: RegExp, what: string) =>
  once.pipe(z.string().regex(pattern, `it must be ${what}`));

// An API server takes all but `false` and `0` for true, the empty string too.
const Flag = matching(/^(true|false|1|0)$/, "true or false").transform((value) =>
  ["true", "1"].includes(value),
);
const Count = matching(/^\d{1,15}$/, "a whole number").transform(Number);
const Container = matching(/^[a-z0-9-]{1,63}$/, "a container's name");

const ofOne = {
  resourceVersion: once,
  includeObject: matching(/^(None|Metadata|Object)$/, "None, Metadata or Object"),
};
const only = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.strictObject({ ...shape, timeout: once }).partial();

export const Queries = {
  discovery: only({}),
  get: only(ofOne),
  list: only({
    ...ofOne,
    labelSelector: once,
    fieldSelector: once,
    limit: Count,
    continue: once,
    resourceVersionMatch: matching(/^(Exact|NotOlderThan)$/, "Exact or NotOlderThan"),
    watch: Flag,
    allowWatchBookmarks: Flag,
    timeoutSeconds: Count,
  }),
  log: only({
    container: Container,
    follow: Flag,
    previous: Flag,
    timestamps: Flag,
    tailLines: Count,
    limitBytes: Count,
    sinceSeconds: Count,
    sinceTime: once,
  }),
  exec: only({
    container: Container,
    command: z.array(z.string()),
    stdin: Flag,
    stdout: Flag,
    stderr: Flag,
    tty: Flag,
  }),
};

export function readQuery<Query>(schema: z.ZodType<Query>, text: string): Query {
  const given = new URLSearchParams(text);
  const { data, error } = schema.safeParse(
    Object.fromEntries([...given.keys()].map((key) => [key, given.getAll(key)])),
  );
  if (!error) return data;
  const [issue] = error.issues;
  throw issue?.code === "unrecognized_keys"
    ? wrongField(issue.keys[0] ?? "", "no such parameter is passed on to a member here")
    : wrongField(String(issue?.path[0]), issue?.message ?? "");
}
