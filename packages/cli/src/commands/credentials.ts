import { isIP } from "node:net";
import { type KubeconfigChoice, UserError } from "@skerry/kube";
import { AUTHORITY_OF, provide, type ServerName, type Wishes } from "../credentials/plan.ts";
import { inFolder, inSecrets } from "../credentials/stores.ts";
import { withHub } from "../hub.ts";

export interface CredentialsOptions extends KubeconfigChoice {
  readonly secrets?: string;
  readonly namespace?: string;
  readonly existing?: readonly string[];
  readonly dir?: string;
  readonly days: string;
  readonly host?: readonly string[];
  readonly hubUrl?: string;
  readonly adminUrl?: string;
}

const HOST_NAME = /^(\*\.)?[\w-]+(\.[\w-]+)*$/;

/** Makes what is missing of a control plane's credentials, and renews what is old. */
export async function credentials(options: CredentialsOptions, signal: AbortSignal): Promise<void> {
  const wishes = wishesOf(options);
  const { dir, secrets: prefix } = options;
  const wrote = (name: string) => console.log(`Wrote ${name}.`);
  if (dir !== undefined) await provide(inFolder(dir, wrote), wishes, Date.now());
  else if (prefix === undefined)
    throw new UserError("there is nowhere to keep them", "Give --secrets or --dir.");
  else {
    const existing = new Map(options.existing?.map((text) => pairOf("--existing", text)));
    await withHub(options, (kube, own) =>
      provide(
        inSecrets(kube, { namespace: options.namespace ?? own, prefix, existing }, wrote, signal),
        wishes,
        Date.now(),
      ),
    );
  }
  console.log("The credentials are up to date.");
}

function wishesOf({ days, host = [], hubUrl, adminUrl = hubUrl }: CredentialsOptions): Wishes {
  if (!/^[1-9]\d{0,3}$/.test(days) || Number(days) > 3650)
    throw new UserError(`--days ${days} is wrong`, "Give a number from 1 to 3650.");
  const hosts = new Map<ServerName, string[]>();
  const add = (server: ServerName, names: readonly string[]) =>
    hosts.set(server, [...new Set([...(hosts.get(server) ?? []), ...names])]);

  for (const [server, list] of host.map((text) => pairOf("--host", text))) {
    if (!isServer(server))
      throw new UserError(
        `--host names no server: ${server}`,
        `Name one of: ${Object.keys(AUTHORITY_OF).join(", ")}.`,
      );
    const wrong = list.split(",").find((name) => !isIP(name) && !HOST_NAME.test(name));
    if (wrong !== undefined)
      throw new UserError(
        `--host has ${JSON.stringify(wrong)}`,
        "Give names or addresses, with commas between.",
      );
    add(server, list.split(","));
  }
  if (hubUrl === undefined || adminUrl === undefined) {
    if (adminUrl === undefined) return { days: Number(days), hosts, hub: undefined };
    throw new UserError("--admin-url goes with --hub-url", "Give both.");
  }
  add("hub", [hostIn("--hub-url", hubUrl), hostIn("--admin-url", adminUrl)]);
  return { days: Number(days), hosts, hub: { url: hubUrl, adminUrl } };
}

const isServer = (name: string): name is ServerName => Object.hasOwn(AUTHORITY_OF, name);

function pairOf(flag: string, text: string): [string, string] {
  const [, name, value] = /^([^=]+)=(.+)$/.exec(text) ?? [];
  if (name && value) return [name, value];
  throw new UserError(`${flag} ${JSON.stringify(text)} is wrong`, "Write it as NAME=VALUE.");
}

function hostIn(flag: string, text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === "https:") return url.hostname.replaceAll(/[[\]]/g, "");
  throw new UserError(`${flag} ${text} is wrong`, "Write it as https://HOST:PORT.");
}
