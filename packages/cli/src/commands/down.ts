import { resolve } from "node:path";
import { stopLab } from "@skerry/lab";

export async function down({ dir }: { dir: string }, signal: AbortSignal): Promise<void> {
  const wasRunning = await stopLab(dir, signal);
  console.log(wasRunning ? `Stopped the lab in ${resolve(dir)}.` : `No lab is running in ${resolve(dir)}.`);
}
