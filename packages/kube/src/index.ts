export { type Access, type Endpoint, tokenAccess } from "./access.ts";
export {
  addAmounts,
  amountIn,
  type Amounts,
  amountsOf,
  filterAmounts,
  maxAmounts,
  quantitiesOf,
  withoutZeros,
} from "./amounts.ts";
export { ApiError, hasCode, isConflict, KindNotServed, unlessGone } from "./api-error.ts";
export { catchUp, type Change, type Missed } from "./catch-up.ts";
export { holderOf, PROOF_SCHEME, proveCertificate } from "./certificate-proof.ts";
export { CHANNEL, EXEC_PROTOCOL, frameOf } from "./channels.ts";
export { childOf } from "./child-of.ts";
export { type Collection, FIELD_MANAGER, Kube } from "./client.ts";
export { countOf } from "./count-of.ts";
export { readAuthorities, readCredentialFile, readPassword } from "./credential-files.ts";
export type { Resource } from "./discovery.ts";
export { ensure, manifestAt } from "./ensure.ts";
export { hasFinalizer, setFinalizer } from "./finalizer.ts";
export { type Form, itemsOf } from "./form.ts";
export {
  digestOf,
  isRecord,
  listAt,
  parseJson,
  recordAt,
  sameJson,
  stringifyJson,
  unlessEmpty,
  valueAt,
  without,
} from "./json.ts";
export { contextNames, type KubeconfigChoice, loadKubeconfig } from "./kubeconfig.ts";
export { type LabelSelector, matchesLabels, selectorText } from "./label-selector.ts";
export { memoized } from "./memoized.ts";
export { describe, Kind, KubeObject, Manifest, Metadata, type OwnerReference, Ref, refOf } from "./object.ts";
export { groupKindOf, groupOf, keyOf, splitKey } from "./key.ts";
export { byKey, byName } from "./order.ts";
export { FIELD_PATH, LIST_PATH, mapAt, parsePath, type Path, valuesAt, withValueAt } from "./path.ts";
export { Patience } from "./patience.ts";
export { backoff, pause, poll } from "./pause.ts";
export { podLimits, podRequests } from "./pod-resources.ts";
export { parseQuantity } from "./quantity.ts";
export { SharedWork } from "./shared-work.ts";
export { type Call, Unreachable } from "./transport.ts";
export { unlessAborted } from "./unless-aborted.ts";
export { unlessAway } from "./unless-away.ts";
export { handshakeOf, STREAM_PROTOCOL, switchingOf, type Upgraded } from "./upgrade.ts";
export { causeOf, messageOf, UserError } from "./user-error.ts";
export {
  bundleValidity,
  chainValidity,
  credentialValidity,
  tokenValidity,
  type Validity,
} from "./validity.ts";
export { collectionOf, watch, watchAs, type WatchEvent } from "./watch.ts";
export { inBase64, kubeconfigText } from "./write-kubeconfig.ts";
export { yamlOf } from "./yaml.ts";
