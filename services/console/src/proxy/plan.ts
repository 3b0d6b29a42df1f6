/**
 * Turns what a caller asks of a member into the right that it takes on the hub, and the call to make.
 *
 * The member is asked as its administrator, so the two must not disagree. Both are therefore built from the
 * same checked parts, and none of the caller's text is passed on as it came.
 */
import { toReachPod } from "@skerry/api";
import type { Call } from "@skerry/kube";
import type { Right } from "../access/rights.ts";
import { Refusal, wrongField } from "../refusal.ts";
import { MAX_WATCH_S, Queries, readQuery } from "./query.ts";

const LABEL = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;
const GROUP = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;
/** What Kubernetes allows of any kind's names, but for control characters and what some proxy takes for a slash. */
const NAME = /^(?!\.\.?$)[^/\\%\p{Cc}]{1,253}$/u;
/** In a resource's place, an API server reads these as a verb, or as a part of the namespace. */
const RESERVED = ["watch", "proxy"];
const RESERVED_IN_NAMESPACE = [...RESERVED, "status", "finalize", "namespaces"];

export interface Pod {
  readonly namespace: string;
  readonly name: string;
  readonly container: string | undefined;
}

export type Plan = { readonly call: Pick<Call, "path" | "query"> } & (
  | { readonly sort: "discovery" }
  | { readonly sort: "read" | "watch"; readonly right: Right }
  | { readonly sort: "log" | "exec"; readonly right: Right; readonly pod: Pod }
);

/** @param target The path and query as they came, such as `/api/v1/pods?watch=true`. */
export function planFor(target: string): Plan {
  const [path = "", search = ""] = target.split(/\?(.*)/s);
  const [first, ...parts] = path.split("/").map(decode);
  const root = parts.shift();
  if (first !== "" || !(root === "api" || root === "apis" || (root === "version" && parts.length === 0)))
    throw notPassedOn("only /api, /apis and /version are");

  const prefix = parts.splice(0, root === "apis" ? 2 : 1);
  const group = root === "apis" ? (prefix[0] ?? "") : "";
  for (const [index, part] of prefix.entries())
    check(part, root === "apis" && index === 0 ? GROUP : LABEL, "API");
  const api = ["", root, ...prefix].join("/");
  if (parts.length === 0)
    return { sort: "discovery", call: { path: api, query: readQuery(Queries.discovery, search) } };
  return planInApi(api, group, parts, search);
}

function planInApi(api: string, group: string, parts: readonly string[], search: string): Plan {
  const namespace = parts[0] === "namespaces" && parts.length > 2 ? parts[1] : undefined;
  const [resource = "", name, subresource, ...more] = parts.slice(namespace === undefined ? 0 : 2);
  check(namespace, LABEL, "namespace");
  check(resource, LABEL, "resource");
  check(name, NAME, "name");
  if ((namespace === undefined ? RESERVED : RESERVED_IN_NAMESPACE).includes(resource))
    throw notPassedOn(`${resource} is not a resource`);
  if (group === "" && resource === "secrets")
    throw new Refusal(
      403,
      "the console shows no member's Secrets, to anybody",
      "Read the hub's, or ask the member itself.",
    );

  const scope = namespace === undefined ? "" : `/namespaces/${namespace}`;
  const collection = `${api}${scope}/${resource}`;
  if (name === undefined) {
    const { watch, ...query } = readQuery(Queries.list, search);
    const right = { verb: watch ? "watch" : "list", group, resource, namespace };
    if (!watch) return { sort: "read", right, call: { path: collection, query } };
    const timeoutSeconds = Math.min(query.timeoutSeconds || MAX_WATCH_S, MAX_WATCH_S);
    return { sort: "watch", right, call: { path: collection, query: { ...query, watch, timeoutSeconds } } };
  }

  const path = `${collection}/${encodeURIComponent(name)}`;
  if (subresource === undefined) {
    // A Namespace counts as being in itself.
    const right = {
      verb: "get",
      group,
      resource,
      name,
      namespace: resource === "namespaces" ? name : namespace,
    };
    return { sort: "read", right, call: { path, query: readQuery(Queries.get, search) } };
  }

  const isPod = api === "/api/v1" && resource === "pods" && namespace !== undefined && more.length === 0;
  if (!isPod || (subresource !== "log" && subresource !== "exec"))
    throw notPassedOn("of the subresources, only a pod's log and exec are");
  const query = subresource === "log" ? readQuery(Queries.log, search) : readQuery(Queries.exec, search);
  return {
    sort: subresource,
    right: toReachPod(subresource, namespace, name),
    pod: { namespace, name, container: query.container },
    call: { path: `${path}/${subresource}`, query },
  };
}

function decode(part: string): string {
  try {
    return decodeURIComponent(part);
  } catch {
    throw wrongField("path", "it has a broken escape");
  }
}

function check(part: string | undefined, pattern: RegExp, what: string): void {
  if (part !== undefined && !pattern.test(part))
    throw wrongField("path", `${JSON.stringify(part)} is no legal ${what}`);
}

const notPassedOn = (cause: string) =>
  new Refusal(404, `this path is not passed on to a member: ${cause}`, "See /api/openapi.json.", "path");
