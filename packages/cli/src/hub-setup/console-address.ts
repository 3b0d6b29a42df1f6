import { readFileSync } from "node:fs";
import { CONSOLE_ADDRESS, type ConsoleAddress } from "@skerry/api";
import { certificatesIn, type Manifest, messageOf, UserError } from "@skerry/kube";
import { readConsoleSettings } from "@skerry/runtime";
import { manifestAt } from "../ensure.ts";

const RBAC = "rbac.authorization.k8s.io";

export interface ConsoleOptions {
  readonly consoleUrl?: string;
  readonly consoleCaFile?: string;
}

/** What tells every user of the hub where the console is. Nothing, unless the options say. */
export function consoleAddressManifests(options: ConsoleOptions): Manifest[] {
  const { consoleUrl: url, consoleCaFile } = readConsoleSettings({ ...options }, process.env);
  if (url === undefined) {
    if (consoleCaFile === undefined) return [];
    throw new UserError("--console-ca-file is for the server that --console-url names", "Give both.");
  }
  const data: ConsoleAddress = {
    url,
    ca: consoleCaFile === undefined ? undefined : authoritiesIn(consoleCaFile),
  };
  const named = (kind: string) => ({
    ...CONSOLE_ADDRESS,
    apiVersion: `${RBAC}/v1`,
    kind,
    name: "console-address",
  });
  const rule = {
    apiGroups: [""],
    resources: ["configmaps"],
    resourceNames: [CONSOLE_ADDRESS.name],
    verbs: ["get"],
  };
  return [
    manifestAt(CONSOLE_ADDRESS, { data }),
    manifestAt(named("Role"), { rules: [rule] }),
    manifestAt(named("RoleBinding"), {
      roleRef: { apiGroup: RBAC, kind: "Role", name: named("Role").name },
      subjects: [{ apiGroup: RBAC, kind: "Group", name: "system:authenticated" }],
    }),
  ];
}

/** Only the certificates, since all users may read them and the file may hold a key too. */
function authoritiesIn(file: string): string {
  try {
    const certificates = certificatesIn(readFileSync(file, "utf8"));
    if (certificates.length === 0) throw new Error(`${file} holds no certificate`);
    return certificates.join("");
  } catch (error) {
    throw new UserError(
      `the setting --console-ca-file is wrong: ${messageOf(error)}`,
      "Name a file of certificates in PEM.",
    );
  }
}
