import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that goes with the test. */
export function aFolder() {
  const dir = mkdtempSync(join(tmpdir(), "skerry-files-"));
  onTestFinished(() => rmSync(dir, { recursive: true, maxRetries: 5 }));
  const write = (name: string, content: string | Buffer) => {
    writeFileSync(join(dir, name), content);
    return join(dir, name);
  };
  return { dir, write };
}
