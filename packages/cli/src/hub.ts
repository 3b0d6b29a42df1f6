import { type Access, Kube, type KubeconfigChoice, loadKubeconfig } from "@skerry/kube";

/** Runs a command's work against the hub that the flags name, and closes the connection. */
export async function withHub<Result>(
  choice: KubeconfigChoice,
  work: (hub: Kube, namespace: string, user: Access) => Promise<Result>,
): Promise<Result> {
  const context = loadKubeconfig(choice);
  const hub = new Kube(context);
  try {
    return await work(hub, context.namespace, context);
  } finally {
    await hub.close();
  }
}
