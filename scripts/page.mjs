import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { exclusively, root } from "./checkout.mjs";
import { sourcesIn } from "./output.mjs";

const source = join(root, "services", "console", "page");
const keys = join(root, "packages", "kube", "src", "key.ts");
const target = join(root, "dist", "page");
const vite = join(root, "node_modules", ".bin", "vite");

// The page may be served under any prefix, and its content security policy allows no data: URL.
const FLAGS = ["--base=./", "--assetsInlineLimit=0", "--logLevel=error"];

/**
 * The console's web page. Of the rest of the code it imports only types, and `keys`.
 * @type {import("./output.mjs").Output}
 */
export const page = {
  entry: join(target, "index.html"),
  chunks: join(target, "assets"),
  sources: () => [...sourcesIn(source), keys, join(root, "package-lock.json"), import.meta.filename],
  async build() {
    const draft = mkdtempSync(join(tmpdir(), "skerry-page-"));
    try {
      // In a process of its own, since Vite both obeys and sets NODE_ENV. It refuses to run twice at once.
      await exclusively("page", () =>
        promisify(execFile)(process.execPath, [vite, "build", source, `--outDir=${draft}`, ...FLAGS], {
          env: { ...process.env, NODE_ENV: "production" },
        }),
      );
      return readdirSync(draft, { recursive: true, encoding: "utf8" })
        .filter((name) => statSync(join(draft, name)).isFile())
        .map((name) => ({ path: join(target, name), content: readFileSync(join(draft, name)) }));
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  },
};
