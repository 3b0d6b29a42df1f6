import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { parse, stringify } from "yaml";
import * as z from "zod";

const Fields = z.record(z.string(), z.unknown());
const Kubeconfig = z.object({
  clusters: z.array(z.object({ name: z.string(), cluster: Fields })),
  users: z.array(z.object({ name: z.string(), user: Fields })),
  contexts: z.array(
    z.object({ name: z.string(), context: z.object({ cluster: z.string(), user: z.string() }) }),
  ),
});

export interface Variation {
  /** Added to the cluster's fields. */
  readonly cluster?: object;
  /** Replaces the user's fields. */
  readonly user?: object;
  /** Written beside the kubeconfig, and executable. */
  readonly files?: Readonly<Record<string, string>>;
}

/** One context of a kubeconfig, varied, in a folder of its own. */
export function varyKubeconfig(
  from: { kubeconfig: string; context: string },
  { cluster, user, files }: Variation,
) {
  const original = Kubeconfig.parse(parse(readFileSync(from.kubeconfig, "utf8")));
  const names = original.contexts.find(({ name }) => name === from.context)?.context;
  const folder = mkdtempSync(join(inject("scratch"), "kubeconfig-"));
  const varied = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "varied",
    contexts: [{ name: "varied", context: { cluster: "varied", user: "varied" } }],
    clusters: [
      {
        name: "varied",
        cluster: { ...original.clusters.find(({ name }) => name === names?.cluster)?.cluster, ...cluster },
      },
    ],
    users: [{ name: "varied", user: user ?? original.users.find(({ name }) => name === names?.user)?.user }],
  };
  for (const [name, text] of Object.entries({ ...files, config: stringify(varied) })) {
    writeFileSync(join(folder, name), text, { mode: 0o700 });
  }
  return { folder, kubeconfig: join(folder, "config"), context: "varied" };
}
