/** Nothing that a server could decode into another path. */
const PART = /^(?!\.\.?$)(?:[\w.~!$&'()*+,;=:@-]|%(?!2e|2f|25|5c)[0-9a-f]{2})+$/i;
const PLURAL = /^[a-z][a-z0-9-]*$/;

/**
 * What an agent passes on to its API server, whoever asks over the bus: discovery, reads of all but Secrets, and a
 * pod's log or exec. The console has authorised the caller. This keeps a fault there from reaching further.
 */
export function passageOf(path: string): "read" | "exec" | undefined {
  const [start, root, ...rest] = path.split("/");
  if (start !== "" || !rest.every((part) => PART.test(part))) return undefined;
  if (root === "version" && rest.length === 0) return "read";
  if (root !== "api" && root !== "apis") return undefined;

  const below = rest.slice(root === "api" ? 1 : 2);
  if (below.length === 0) return "read";
  const [resource = "", , part, ...more] =
    below[0] === "namespaces" && below.length > 2 ? below.slice(2) : below;
  // These two are verbs, with the resource after them.
  if (!PLURAL.test(resource) || resource === "watch" || resource === "proxy") return undefined;
  if (root === "api" && resource === "secrets") return undefined;
  if (part === undefined) return "read";
  if (root !== "api" || resource !== "pods" || more.length > 0) return undefined;
  return part === "exec" ? "exec" : part === "log" ? "read" : undefined;
}
