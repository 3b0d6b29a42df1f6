import * as z from "zod";

const Strings = z.record(z.string(), z.string());

export const OwnerReference = z.object({
  apiVersion: z.string(),
  kind: z.string(),
  name: z.string(),
  uid: z.string(),
  controller: z.boolean().optional(),
  blockOwnerDeletion: z.boolean().optional(),
});
export type OwnerReference = z.infer<typeof OwnerReference>;

/** The metadata of a stored object. */
export const Metadata = z.looseObject({
  name: z.string(),
  namespace: z.string().optional(),
  uid: z.string(),
  resourceVersion: z.string(),
  generation: z.number().optional(),
  creationTimestamp: z.string().optional(),
  deletionTimestamp: z.string().optional(),
  labels: Strings.optional(),
  annotations: Strings.optional(),
  finalizers: z.array(z.string()).optional(),
  ownerReferences: z.array(OwnerReference).optional(),
});
export type Metadata = z.infer<typeof Metadata>;

/** An object as an API server returned it. All but its identity and metadata is opaque. */
export const KubeObject = z.looseObject({ apiVersion: z.string(), kind: z.string(), metadata: Metadata });
export type KubeObject = z.infer<typeof KubeObject>;

/** An object as it is sent to an API server. */
export const Manifest = KubeObject.extend({
  metadata: Metadata.partial({ uid: true, resourceVersion: true }),
});
export type Manifest = z.infer<typeof Manifest>;

export const Kind = z.object({ apiVersion: z.string(), kind: z.string() });
export type Kind = z.infer<typeof Kind>;

export const Ref = Kind.extend({ namespace: z.string().optional(), name: z.string() });
export type Ref = z.infer<typeof Ref>;

export function refOf({ apiVersion, kind, metadata: { namespace, name } }: Manifest): Ref {
  return namespace ? { apiVersion, kind, namespace, name } : { apiVersion, kind, name };
}

/** For people: `Deployment shop/web`. */
export const describe = ({ kind, namespace, name }: Ref): string =>
  `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
