// Runs one of the project's tools, after installing and bundling if that is needed.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { join } from "node:path";
import { bundleIfStale } from "./bundle.mjs";
import { root } from "./checkout.mjs";

await bundleIfStale();

const [tool = "", ...args] = process.argv.slice(2);
const env = { ...process.env, TURBO_TELEMETRY_DISABLED: "1" };
const program = tool === "node" ? process.execPath : join(root, "node_modules", ".bin", tool);
const child = spawn(program, args, { env, stdio: "inherit" });
for (const name of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"]))
  process.on(name, () => child.kill(name));

await once(child, "exit");
process.exitCode = child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1);
