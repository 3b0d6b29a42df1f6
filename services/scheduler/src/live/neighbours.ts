import type { Policy } from "@skerry/api";
import { isNeededBy } from "@skerry/decide";
import { runsPods } from "@skerry/interpret";
import { splitKey } from "@skerry/kube";
import type { HubView } from "@skerry/runtime";

/** The workloads of each namespace, and the objects that wait for them to leave a member. */
export class Neighbours {
  readonly #view: HubView;
  readonly #wake: (keys: Iterable<string>) => void;
  readonly #workloads = new Map<string, Set<string>>();
  readonly #waiting = new Map<string, Set<string>>();

  constructor(view: HubView, wake: (keys: Iterable<string>) => void, signal: AbortSignal) {
    this.#view = view;
    this.#wake = wake;
    for (const key of view.sourceKeys()) this.#accept(key);
    view.sourceChanges.listen((key) => this.#accept(key), signal);
  }

  /** If so, the asker is woken when one of them next changes. A cluster-scoped object neighbours them all. */
  isNeeded(asker: string, member: string, policy: Policy): boolean {
    const { namespace } = splitKey(asker);
    const cluster = this.#view.cluster(member);
    const needed =
      cluster !== undefined &&
      isNeededBy(this.#placedIn(namespace ? [namespace] : this.#workloads.keys()), cluster, policy);
    if (needed) this.#waiting.set(namespace, (this.#waiting.get(namespace) ?? new Set<string>()).add(asker));
    return needed;
  }

  *#placedIn(namespaces: Iterable<string>) {
    for (const namespace of namespaces) {
      const policies = this.#view.policiesFor(namespace);
      for (const key of this.#workloads.get(namespace) ?? []) {
        yield { source: this.#view.object(key), spec: this.#view.placementOf(key)?.spec, policies };
      }
    }
  }

  #accept(key: string): void {
    const { namespace } = splitKey(key);
    const source = this.#view.object(key);
    const workloads = this.#workloads.get(namespace) ?? new Set<string>();
    if (source && runsPods(this.#view.types.of(source))) this.#workloads.set(namespace, workloads.add(key));
    else if (!workloads.delete(key)) return;

    if (workloads.size === 0) this.#workloads.delete(namespace);
    for (const scope of [namespace, ""]) {
      this.#wake(this.#waiting.get(scope) ?? []);
      this.#waiting.delete(scope);
    }
  }
}
