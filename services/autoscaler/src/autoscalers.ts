import { isAutoscaler, scalesFleet } from "@skerry/api";
import { Changes } from "@skerry/bus";
import { digestOf, keyOf, type KubeObject, memoized, type Ref, refOf, splitKey } from "@skerry/kube";
import type { HubView } from "@skerry/runtime";
import { Spec } from "./spec.ts";

export interface Autoscaler {
  readonly key: string;
  readonly object: KubeObject;
  readonly spec: Spec;
  /** In the version that the hub prefers, if it exists. */
  readonly target: Ref;
  /** Changes with the spec. Not every API server gives an HPA a generation. */
  readonly edition: string;
}

const read = memoized((object: KubeObject): Omit<Autoscaler, "key"> => {
  const spec = Spec.parse(object["spec"]);
  // Only ever looked up in the view, and under this namespace, so it reaches no other and nothing cluster-scoped.
  const target = { ...spec.scaleTargetRef, namespace: object.metadata.namespace };
  return { object, spec, target, edition: digestOf([object.metadata.uid, object["spec"]]) };
});

/** The hub's HPAs, of which only those that scale the fleet are given out. */
export class Autoscalers {
  /** An HPA has changed, or may have begun or ceased to scale the fleet. */
  readonly changes = new Changes<[key: string]>();
  readonly #view: HubView;
  readonly #keysByNamespace = new Map<string, Set<string>>();

  constructor(view: HubView, signal: AbortSignal) {
    this.#view = view;
    for (const key of view.sourceKeys()) this.#note(key);
    view.sourceChanges.listen((key) => this.#note(key), signal);
    view.policyChanges.listen((namespace) => {
      for (const key of this.keys(namespace)) this.changes.tell(key);
    }, signal);
  }

  /** Of every HPA, or of those in a namespace. */
  keys(namespace = ""): string[] {
    const sets = namespace ? [this.#keysByNamespace.get(namespace) ?? []] : this.#keysByNamespace.values();
    return [...sets].flatMap((keys) => [...keys]);
  }

  get(key: string): Autoscaler | undefined {
    const view = this.#view;
    const object = view.object(key);
    if (!object || object.metadata.deletionTimestamp) return undefined;
    const isPlaced = view.placementOf(key) !== undefined;
    if (!scalesFleet(object, view.policiesFor(object.metadata.namespace), isPlaced)) return undefined;

    const { target, ...rest } = read(object);
    const source = view.object(keyOf(target));
    return { key, ...rest, target: source ? refOf(source) : target };
  }

  /** The names of the others that have the same target. */
  rivalsOf({ key, target }: Autoscaler): string[] {
    const isAlike = (object: KubeObject | undefined) => object && read(object).target.name === target.name;
    return this.keys(target.namespace)
      .filter((other) => other !== key && isAlike(this.#view.object(other)))
      .flatMap((other) => this.get(other) ?? [])
      .filter((other) => keyOf(other.target) === keyOf(target))
      .map(({ object }) => object.metadata.name)
      .sort();
  }

  #note(key: string): void {
    const object = this.#view.object(key);
    const isPresent = object !== undefined && isAutoscaler(object);
    if (!isPresent && this.#keysByNamespace.size === 0) return;

    const { namespace } = splitKey(key);
    const keys = this.#keysByNamespace.get(namespace) ?? new Set<string>();
    if (isPresent) keys.add(key);
    else if (!keys.delete(key)) return;

    if (keys.size > 0) this.#keysByNamespace.set(namespace, keys);
    else this.#keysByNamespace.delete(namespace);
    this.changes.tell(key);
  }
}
