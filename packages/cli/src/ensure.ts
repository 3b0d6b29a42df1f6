import { isConflict, type Kube, type KubeObject, type Manifest, type Ref, refOf } from "@skerry/kube";

export function manifestAt({ apiVersion, kind, ...metadata }: Ref, content: object = {}): Manifest {
  return { apiVersion, kind, metadata, ...content };
}

/** Creates an object unless one of its name exists, and returns whichever is there. */
export async function ensure(kube: Kube, manifest: Manifest, signal: AbortSignal): Promise<KubeObject> {
  for (;;) {
    const found = await kube.get(refOf(manifest), signal);
    if (found) return found;
    try {
      return await kube.create(manifest, signal);
    } catch (error) {
      if (!isConflict(error)) throw error;
    }
  }
}
