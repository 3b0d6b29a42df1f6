/**
 * What a pod costs, by the rules of k8s.io/component-helpers/resource, which kube-scheduler and the
 * quota controller share. The defaults of the API server are applied too, so a template costs what its
 * pods will, but for what admission adds: a LimitRange, a RuntimeClass's overhead, an injected sidecar.
 */
import { addAmounts, type Amounts, amountsOf, filterAmounts, maxAmounts, withoutZeros } from "./amounts.ts";
import { isRecord, listAt, valueAt } from "./json.ts";

const POD_LEVEL = /^(?:cpu|memory|hugepages-.+)$/;

/** What the scheduler sets aside on the pod's node. It always has `pods: 1`, and never a zero. */
export function podRequests(spec: unknown, status?: unknown): Amounts {
  const containers = containerRequests(spec, status);
  const requests = { ...containers, ...podLevelRequests(spec, status, containers) };
  return { ...withoutZeros(addAmounts(requests, amountsAt(spec, "overhead"))), pods: 1 };
}

/** What a quota charges to `limits.*`. Overhead is added only to a resource that has a limit. */
export function podLimits(spec: unknown): Amounts {
  const limits = withoutZeros({ ...peakOf(spec, limitsOf), ...podLevel(limitsOf(spec)) });
  const overhead = filterAmounts(amountsAt(spec, "overhead"), (name) => Object.hasOwn(limits, name));
  return addAmounts(limits, overhead);
}

/** During a resize, a pod holds the most of what it asks for, was granted, and runs with. */
function containerRequests(spec: unknown, status: unknown): Amounts {
  const asked = isResizeInfeasible(status) ? () => ({}) : requestsOf;
  const statuses = [...listAt(status, "containerStatuses"), ...listAt(status, "initContainerStatuses")];
  if (statuses.length === 0) return peakOf(spec, asked);

  const reported = (container: unknown, ...path: string[]) => {
    const own = statuses.find((candidate) => valueAt(candidate, "name") === valueAt(container, "name"));
    const list = valueAt(own, ...path);
    return isRecord(list) ? amountsOf(list) : undefined;
  };
  const granted = (container: unknown) => reported(container, "allocatedResources") ?? asked(container);
  const running = (container: unknown) => reported(container, "resources", "requests") ?? granted(container);
  return [asked, granted, running].map((costOf) => peakOf(spec, costOf)).reduce(maxAmounts);
}

/** These replace the containers' total, resource by resource. */
function podLevelRequests(spec: unknown, status: unknown, containers: Amounts): Amounts {
  if (!valueAt(spec, "resources")) return {};
  // A limit stands in only where no container asks, except for huge pages, which cannot be overcommitted.
  const implied = filterAmounts(
    limitsOf(spec),
    (name) => name.startsWith("hugepages-") || !Object.hasOwn(containers, name),
  );
  const asked = podLevel({ ...implied, ...amountsAt(spec, "resources", "requests") });

  // The kubelet's figures include the overhead.
  const reported = maxAmounts(
    amountsAt(status, "allocatedResources"),
    amountsAt(status, "resources", "requests"),
  );
  const held = filterAmounts(
    addAmounts(reported, amountsAt(spec, "overhead"), -1),
    (name, amount) => amount > 0 && Object.hasOwn(asked, name),
  );
  return isResizeInfeasible(status) ? { ...asked, ...held } : maxAmounts(asked, held);
}

/** The most that runs at once: an init container with the sidecars before it, or all that stays. */
function peakOf(spec: unknown, costOf: (container: unknown) => Amounts): Amounts {
  let staying: Amounts = {};
  let peak: Amounts = {};
  for (const container of listAt(spec, "initContainers")) {
    const running = addAmounts(staying, costOf(container));
    if (valueAt(container, "restartPolicy") === "Always") staying = running;
    else peak = maxAmounts(peak, running);
  }
  for (const container of listAt(spec, "containers")) staying = addAmounts(staying, costOf(container));
  return maxAmounts(staying, peak);
}

/** Before Kubernetes 1.33 this was a field, and not a condition. */
const isResizeInfeasible = (status: unknown) =>
  valueAt(status, "resize") === "Infeasible" ||
  listAt(status, "conditions").some(
    (condition) =>
      valueAt(condition, "type") === "PodResizePending" && valueAt(condition, "reason") === "Infeasible",
  );

const limitsOf = (holder: unknown) => amountsAt(holder, "resources", "limits");

const requestsOf = (container: unknown): Amounts => ({
  ...limitsOf(container),
  ...amountsAt(container, "resources", "requests"),
});

const podLevel = (amounts: Amounts) => filterAmounts(amounts, (name) => POD_LEVEL.test(name));

const amountsAt = (document: unknown, ...path: string[]) => amountsOf(valueAt(document, ...path));
