// The command runs in this very process, so that signals and the exit status need no forwarding.
import { pathToFileURL } from "node:url";
import { bundleIfStale, entry } from "./bundle.mjs";

await bundleIfStale();
// npm has moved to the package's folder, and says here where it was called from.
process.chdir(process.env.INIT_CWD ?? ".");
process.argv[1] = entry;
await import(pathToFileURL(entry).href);
