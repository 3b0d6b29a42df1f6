import type { ResourceType } from "@skerry/api";
import { groupKindOf, type Kind, type KubeObject, listAt, memoized, valueAt } from "@skerry/kube";
import { BUILT_IN } from "./built-in/index.ts";
import { fromCrd, groupKindOfCrd } from "./custom/crd.ts";
import { groupKindOfType, withResourceType } from "./custom/resource-type.ts";
import type { Interpreter } from "./interpreter.ts";
import { read, type Reading } from "./reading.ts";

const PLAIN: Interpreter = {};

const readerOf = memoized((type: Interpreter) => memoized((object: KubeObject) => read(object, type)));

/** The interpreter of every kind, given one state of the hub's CRDs and ResourceTypes. */
export class Types {
  readonly #crds: ReadonlyMap<string, KubeObject>;
  readonly #described: readonly ResourceType[];
  readonly #known = new Map<string, Interpreter>();

  constructor(crds: Iterable<KubeObject> = [], described: readonly ResourceType[] = []) {
    this.#crds = new Map([...crds].map((crd) => [groupKindOfCrd(crd), crd]));
    this.#described = described;
  }

  of(kind: Kind): Interpreter {
    const id = `${kind.apiVersion} ${kind.kind}`;
    let type = this.#known.get(id);
    if (!type) this.#known.set(id, (type = this.#make(kind)));
    return type;
  }

  read(object: KubeObject): Reading {
    return readerOf(this.of(object))(object);
  }

  crdOf(kind: Kind): KubeObject | undefined {
    return this.#crds.get(groupKindOf(kind));
  }

  /** What keeps a ResourceType from being used in full. One whose kind the hub lacks is judged by itself. */
  problemWith({ spec }: ResourceType): string | undefined {
    const versions = listAt(this.#crds.get(groupKindOfType(spec)), "spec", "versions");
    const stored = valueAt(
      versions.find((version) => valueAt(version, "storage")),
      "name",
    );
    const apiVersion = `${spec.group}/${typeof stored === "string" ? stored : "v1"}`;
    const { problem, statusProblem } = this.of({ apiVersion, kind: spec.kind });
    return problem ?? statusProblem;
  }

  /** With these added, or in the place of those of the same names. */
  with(crds: readonly KubeObject[], described: readonly ResourceType[]): Types {
    const kept = this.#described.filter(
      ({ metadata }) => !described.some((other) => other.metadata.name === metadata.name),
    );
    return new Types([...this.#crds.values(), ...crds], [...kept, ...described]);
  }

  #make(kind: Kind): Interpreter {
    const groupKind = groupKindOf(kind);
    const crd = this.#crds.get(groupKind);
    const base = crd
      ? fromCrd(crd, kind.apiVersion.split("/").at(-1) ?? "")
      : (BUILT_IN.get(groupKind) ?? PLAIN);
    const [first, second] = this.#described.filter(({ spec }) => groupKindOfType(spec) === groupKind);
    if (!first) return base;
    const type = withResourceType(base, first);
    if (!second) return type;
    const problem = `the ResourceTypes ${first.metadata.name} and ${second.metadata.name} both describe ${groupKind}: delete one`;
    return { ...type, digest: `${type.digest} ambiguous`, problem };
  }
}

/** For where there are no custom kinds, or nothing is known of them. */
export const builtInTypes = new Types();
