import { GROUP } from "@skerry/api";
import {
  describe,
  groupOf,
  type Kind,
  type Kube,
  type KubeObject,
  type Resource,
  UserError,
} from "@skerry/kube";

/** By any name that kubectl takes. Skerry's own kinds come first, since `clusters` is a popular word. */
export async function findResource(
  kube: Kube,
  word: string,
  signal: AbortSignal,
): Promise<Resource | undefined> {
  const isOurs = (kind: Kind) => Number(groupOf(kind.apiVersion) === GROUP);
  const [found] = (await kube.discovery.survey(signal)).resources
    .filter(({ apiVersion, kind, plural, shortNames }) =>
      [plural, kind.toLowerCase(), ...shortNames]
        .flatMap((alias) => [alias, `${alias}.${groupOf(apiVersion)}`])
        .includes(word.toLowerCase()),
    )
    .sort((a, b) => isOurs(b) - isOurs(a));
  return found;
}

export async function resourceNamed(hub: Kube, word: string, signal: AbortSignal): Promise<Resource> {
  const found = await findResource(hub, word, signal);
  if (found) return found;
  throw new UserError(`the hub has no kind named ${word}`, "`kubectl api-resources` lists the kinds.");
}

export function splitName(text: string): { kind: string; name: string } {
  const [kind, name, ...rest] = text.split("/");
  if (kind && name && rest.length === 0) return { kind, name };
  throw new UserError(`${text} does not name an object`, "Write KIND/NAME, such as deployment/web.");
}

/** The hub's object that `KIND/NAME` stands for. */
export async function objectNamed(
  hub: Kube,
  text: string,
  namespace: string,
  signal: AbortSignal,
): Promise<KubeObject> {
  const { kind: word, name } = splitName(text);
  const { apiVersion, kind, namespaced } = await resourceNamed(hub, word, signal);
  const ref = { apiVersion, kind, name, ...(namespaced && { namespace }) };
  const object = await hub.get(ref, signal);
  if (object) return object;
  throw new UserError(
    `there is no ${describe(ref)}`,
    `List them with \`skerry get ${word} --hub --all-namespaces\`.`,
  );
}
