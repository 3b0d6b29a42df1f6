import { pause } from "@skerry/kube";

const INTERVAL_MS = 100;

/** Asks until there is an answer, or gives undefined when the time is up. */
export async function poll<Answer>(
  ask: () => Promise<Answer | undefined>,
  limitMs: number,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  const deadline = performance.now() + limitMs;
  for (;;) {
    const answer = await ask();
    if (answer !== undefined || performance.now() > deadline) return answer;
    await pause(INTERVAL_MS, signal);
  }
}
