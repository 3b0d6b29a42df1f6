import { type Copy, copyOf, type Emit } from "@skerry/bus";
import { isConflict, keyOf, type Kube, type Ref, refOf } from "@skerry/kube";

/** The member that is written to. */
export interface Target {
  readonly name: string;
  readonly hubId: string;
  readonly kube: Kube;
  readonly privateKey: string;
  readonly emit: Emit;
}

const MAX_RACES = 3;

export async function readCopy({ kube, privateKey }: Target, ref: Ref, signal: AbortSignal) {
  const object = await kube.get(ref, signal);
  // A kind may be scoped otherwise here than on the hub, and then this is another object altogether.
  if (object && keyOf(refOf(object)) !== keyOf(ref))
    throw new Error(`the member scopes ${ref.kind} differently`);
  return object && copyOf(object, privateKey);
}

/** Every write has the copy that it was planned from as a precondition. If that fails, read and plan again. */
export async function againstCopy<Result>(
  target: Target,
  ref: Ref,
  known: { readonly copy: Copy | undefined } | undefined,
  act: (copy: Copy | undefined) => Promise<Result>,
  signal: AbortSignal,
): Promise<Result> {
  for (let race = 0; ; race++) {
    try {
      return await act(known && race === 0 ? known.copy : await readCopy(target, ref, signal));
    } catch (error) {
      if (!isConflict(error) || race === MAX_RACES) throw error;
    }
  }
}
