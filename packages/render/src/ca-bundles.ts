/** A CA bundle that each member injects for itself is not sent, or Skerry and the injector would take turns. */
import { CRD } from "@skerry/api";
import { groupKindOf, type Manifest, mapAt, parsePath } from "@skerry/kube";

const OF_WEBHOOKS = parsePath(".webhooks[*].clientConfig.caBundle");

const PLACES = new Map([
  ["MutatingWebhookConfiguration.admissionregistration.k8s.io", OF_WEBHOOKS],
  ["ValidatingWebhookConfiguration.admissionregistration.k8s.io", OF_WEBHOOKS],
  ["APIService.apiregistration.k8s.io", parsePath(".spec.caBundle")],
  [CRD, parsePath(".spec.conversion.webhook.clientConfig.caBundle")],
]);

const INJECTORS = [
  "cert-manager.io/inject-ca-from",
  "cert-manager.io/inject-ca-from-secret",
  "cert-manager.io/inject-apiserver-ca",
  "service.beta.openshift.io/inject-cabundle",
];

/** Charts that patch the bundle in later put a line break, `Cg==`, in its place. */
const isPlaceholder = (bundle: unknown) => Buffer.from(String(bundle), "base64").toString().trim() === "";

export function withoutCaBundles(manifest: Manifest): Manifest {
  const path = PLACES.get(groupKindOf(manifest));
  if (!path) return manifest;
  const isInjected = INJECTORS.some((key) => manifest.metadata.annotations?.[key] !== undefined);
  return mapAt(manifest, path, (bundle) => (isInjected || isPlaceholder(bundle) ? undefined : bundle));
}
