/** The name that a kubelet looks for, when a pod gives this one: `nats` is `docker.io/library/nats:latest`. */
export function fullImageName(name: string): string {
  const [first = "", ...rest] = name.split("/");
  const hasRegistry = rest.length > 0 && (first === "localhost" || /[.:]/.test(first));
  const [registry, path] = hasRegistry ? [first, rest.join("/")] : ["docker.io", name];
  const prefix = registry === "docker.io" && !path.includes("/") ? "library/" : "";
  return `${registry}/${prefix}${path}${path.includes(":") ? "" : ":latest"}`;
}
