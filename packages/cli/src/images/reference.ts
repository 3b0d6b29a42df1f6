import { UserError } from "@skerry/kube";

export interface Reference {
  readonly registry: string;
  readonly repository: string;
  readonly tag: string;
  readonly digest?: string | undefined;
}

const REGISTRY = String.raw`(?:[a-zA-Z0-9][a-zA-Z0-9.-]*|\[[0-9a-fA-F:]+\])(?::\d{1,5})?`;
const PATH = String.raw`[a-z0-9]+(?:(?:[._/]|__|-+)[a-z0-9]+)*`;
const REFERENCE = new RegExp(
  String.raw`^(${REGISTRY})/(${PATH}):(\w[\w.-]{0,127})(?:@(sha256:[0-9a-f]{64}))?$`,
);
const PLACE = new RegExp(`^${REGISTRY}(?:/${PATH})?$`);

/** Only in full, as the charts write them. */
export function referenceOf(text: string): Reference {
  const [, registry, repository, tag, digest] = REFERENCE.exec(text) ?? [];
  if (registry && repository && tag) return { registry, repository, tag, digest };
  throw new UserError(`${JSON.stringify(text)} is no image's name`, "It must be REGISTRY/REPOSITORY:TAG.");
}

export const nameOf = ({ registry, repository, tag }: Reference) => `${registry}/${repository}:${tag}`;

/** What the charts make of an image, given this as `global.imageRegistry`. */
export function moverTo(place: string): (image: Reference) => Reference {
  if (!PLACE.test(place))
    throw new UserError(`${place} is no registry`, "Write it as HOST[:PORT][/PATH], with no scheme.");
  return ({ repository, tag }) => referenceOf(`${place}/${repository}:${tag}`);
}
