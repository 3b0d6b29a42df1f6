import { isSecret, LAST_APPLIED } from "@skerry/api";
import type { ObjectRecord } from "@skerry/bus";
import { digestOf, groupKindOf, type KubeObject, without } from "@skerry/kube";

/**
 * An object as it goes on the bus. Of a Secret that is its metadata and a keyed hash of the rest.
 * Its annotations count as the rest, because tools other than kubectl keep copies of the data in them.
 */
export function objectRecordOf(object: KubeObject, hashKey: string): ObjectRecord {
  const { managedFields, annotations: written, ...metadata } = object.metadata;
  const annotations = written && without(written, LAST_APPLIED);

  if (isSecret(object)) {
    const { apiVersion, kind, type } = object;
    const secretDigest = digestOf([without(object, "metadata"), metadata.labels, annotations ?? {}], hashKey);
    return { type: "object", object: { apiVersion, kind, type, metadata }, secretDigest };
  }
  // Only a Service's managed fields are read: they tell a chosen node port from an allocated one.
  const kept = groupKindOf(object) === "Service" ? { managedFields } : undefined;
  return { type: "object", object: { ...object, metadata: { ...metadata, annotations, ...kept } } };
}
