import { IMAGE_PARTS } from "@skerry/api";

/** A reference as it is written: a part that it leaves out is empty, and nothing is implied. */
export type Image = Readonly<Record<keyof typeof IMAGE_PARTS, string>>;

const GRAMMAR = (["registry", "repository", "tag", "digest"] as const).map((part) => ({
  part,
  pattern: new RegExp(IMAGE_PARTS[part].pattern),
}));

/** Docker's rule for the first step of a name. Any other is a Docker Hub user, such as bitnami. */
const isHost = (step: string) => step === "localhost" || /[.:A-Z]/.test(step);

export function parseImage(reference: string): Image {
  const [name, digest] = cut(reference, "@");
  const [first, rest] = cut(name, "/");
  const [registry, path] = rest && isHost(first) ? [first, rest] : ["", name];
  const [repository, tag] = cut(path, ":");
  return { registry, repository, tag, digest };
}

export const printImage = ({ registry, repository, tag, digest }: Image): string =>
  `${registry && `${registry}/`}${repository}${tag && `:${tag}`}${digest && `@${digest}`}`;

export function overrideImage(reference: string, parts: Partial<Image>): string {
  for (const { part, pattern } of GRAMMAR) {
    const value = parts[part];
    if (value !== undefined && !pattern.test(value)) {
      throw new Error(`the ${part} ${JSON.stringify(value)} ${IMAGE_PARTS[part].message}`);
    }
  }
  const old = parseImage(reference);
  const { registry = old.registry, repository = old.repository, tag = old.tag } = parts;
  // A runtime pulls by the digest and ignores the tag.
  const { digest = parts.tag ? "" : old.digest } = parts;

  const result = printImage({ registry, repository, tag, digest });
  if (!registry && parseImage(result).registry) {
    throw new Error(
      `the start of the repository ${repository} would be taken for a registry; set registry too`,
    );
  }
  return result;
}

function cut(text: string, separator: string): [string, string] {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}
