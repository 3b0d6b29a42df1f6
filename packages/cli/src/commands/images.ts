import { UserError } from "@skerry/kube";
import { EnvHttpProxyAgent } from "undici";
import { type Descriptor, partsOf } from "../images/content.ts";
import { Layout } from "../images/layout.ts";
import { moverTo, nameOf, referenceOf } from "../images/reference.ts";
import { renderedImages } from "../images/rendered.ts";
import { type Network, Repository } from "../images/repository.ts";

interface Values {
  readonly values?: readonly string[];
}

export async function list({ values = [] }: Values, signal: AbortSignal): Promise<void> {
  for (const image of await renderedImages(values, signal)) console.log(image);
}

/** What the folder holds intact is not fetched again. */
export async function pull(
  { values = [], dir }: Values & { dir: string },
  signal: AbortSignal,
): Promise<void> {
  const images = (await renderedImages(values, signal)).map(referenceOf);
  const layout = new Layout(dir);
  await layout.create();
  const isIntact = (part: Descriptor) =>
    layout.check(part, signal).then(
      () => true,
      () => false,
    );

  await withNetwork(signal, async (network) => {
    for (const image of images) {
      const source = new Repository(image, network);
      const { descriptor: root } = await source.manifest(image.digest ?? image.tag);
      const read = async ({ digest }: Descriptor) => (await source.manifest(digest)).bytes;
      for await (const { descriptor, manifest } of partsOf(root, read)) {
        if (!(await isIntact(descriptor)))
          await layout.write(descriptor, manifest ? [manifest] : source.blob(descriptor));
      }
      await layout.name(nameOf(image), root);
      console.log(`${nameOf(image)}@${root.digest}`);
    }
  });
}

/** Nothing is sent unless the whole folder is intact. */
export async function push(registry: string, { dir }: { dir: string }, signal: AbortSignal): Promise<void> {
  const move = moverTo(registry);
  const layout = new Layout(dir);
  const images = [...(await layout.images())].map(([name, root]) => ({
    image: move(referenceOf(name)),
    root,
  }));
  if (images.length === 0)
    throw new UserError(`${dir} holds no images`, "Fill it with `skerry images pull`, or check --dir.");
  const clash = images.find((a) =>
    images.some((b) => nameOf(a.image) === nameOf(b.image) && a.root.digest !== b.root.digest),
  );
  if (clash)
    throw new UserError(`two images would both be ${nameOf(clash.image)}`, "Pull into a new folder.");
  const partsIn = (root: Descriptor) => partsOf(root, (manifest) => layout.manifest(manifest));
  for (const { root } of images)
    for await (const { descriptor } of partsIn(root)) await layout.check(descriptor, signal);

  await withNetwork(signal, async (network) => {
    for (const { image, root } of images) {
      const target = new Repository(image, network);
      for await (const { descriptor, manifest } of partsIn(root)) {
        if (manifest)
          await target.putManifest(descriptor === root ? image.tag : descriptor.digest, descriptor, manifest);
        else await target.putBlob(descriptor, () => layout.read(descriptor));
      }
      console.log(`${nameOf(image)}@${root.digest}`);
    }
  });
}

async function withNetwork(signal: AbortSignal, work: (network: Network) => Promise<void>): Promise<void> {
  const { no_proxy, NO_PROXY } = process.env;
  const dispatcher = new EnvHttpProxyAgent({
    noProxy: [no_proxy ?? NO_PROXY, "localhost,127.0.0.1,[::1]"].join(),
  });
  // On Node 20, fetch throws on a signal that has no limit of listeners.
  await work({ dispatcher, signal: AbortSignal.any([signal]) }).finally(() => dispatcher.destroy());
}
