import { homedir } from "node:os";
import { clusters, RUNNABLE } from "@skerry/api";
import { type Collection, contextNames, type Kube } from "@skerry/kube";
import { withHub } from "../hub.ts";
import { findResource } from "../resource-names.ts";
import type { Lookup, Position } from "./next-word.ts";

/** The shell is frozen meanwhile. */
const PATIENCE_MS = 2000;

/** @param typed The part of the word that is being completed. */
export async function lookUp(what: Lookup, { given }: Position, typed: string): Promise<string[]> {
  if (what === "services") return ["all", ...RUNNABLE];
  // The shell hands the words over unexpanded.
  const kubeconfig = given.get("--kubeconfig")?.replace(/^~(?=\/)/, homedir);
  const choice = { kubeconfig, context: given.get("--context") };
  if (what === "contexts") return contextNames(choice.kubeconfig);

  const signal = AbortSignal.timeout(PATIENCE_MS);
  return withHub(choice, async (hub, ownNamespace) => {
    if (what === "members") return namesIn(hub, clusters, signal);
    if (what === "namespaces") return namesIn(hub, { apiVersion: "v1", kind: "Namespace" }, signal);

    const [word = "", name] = typed.split("/");
    if (name === undefined) {
      const { resources } = await hub.discovery.survey(signal);
      return resources.map(({ plural, kind }) => (what === "kinds" ? plural : `${kind.toLowerCase()}/`));
    }
    const resource = await findResource(hub, word, signal);
    if (!resource) return [];
    const namespace = given.get("--namespace") ?? ownNamespace;
    return (await namesIn(hub, { ...resource, namespace }, signal)).map((found) => `${word}/${found}`);
  });
}

const namesIn = async (hub: Kube, collection: Collection, signal: AbortSignal) =>
  (await hub.list(collection, signal)).map(({ metadata }) => metadata.name);
