import { join } from "node:path";

/** The bundled command, as users run it. */
export const ENTRY = join(import.meta.dirname, "../../../dist/skerry.js");
