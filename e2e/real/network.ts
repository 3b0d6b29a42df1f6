import { enterLab } from "@skerry/lab";
import { ENTRY } from "../src/support/entry.ts";
import { run } from "../src/support/run.ts";

/** Commands as somebody runs them whose machine is in the network of the lab's nodes. */
export function inNetworkOf({ dir, kubectl }, hubKubeconfig) {
  const inside = (words, input) => {
    const [program, ...args] = [...enterLab(dir), ...words];
    return run(program, args, input);
  };
  const hub = ["--kubeconfig", hubKubeconfig];
  return {
    skerry: (...args) => inside([process.execPath, ENTRY, ...hub, ...args]),
    kubectl: (line, ...manifests) =>
      inside(
        [kubectl, `--cache-dir=${dir}/kubectl`, ...hub, ...line.split(" ")],
        manifests.map((m) => JSON.stringify(m)).join("\n"),
      ),
    fetch: async (url) =>
      (await inside(["/bin/busybox", "timeout", "2", "/bin/busybox", "wget", "-qO-", url])).stdout,
  };
}
