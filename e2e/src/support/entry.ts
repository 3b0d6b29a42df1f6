import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../../..");

/** The bundled command, as users run it. */
export const ENTRY = join(ROOT, "dist/skerry.js");
