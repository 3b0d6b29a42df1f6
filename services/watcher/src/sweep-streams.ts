import { pause } from "@skerry/kube";
import type { Context } from "@skerry/runtime";

const PERIOD_MS = 60_000;

/** Deletes the streams of unjoined members, a whole period after it finds them, when nobody reads them. */
export async function sweepStreams({ bus, view }: Context, signal: AbortSignal): Promise<never> {
  let unused = new Set<string>();
  for (;;) {
    await pause(PERIOD_MS, signal);
    const streams = await bus.memberStreams();
    const members = new Set(view.clusters().map(({ metadata }) => metadata.name));
    const stale = view.trusted ? streams.filter(({ member }) => !members.has(member)) : [];
    for (const { stream } of stale) if (unused.has(stream)) await bus.deleteStream(stream);
    unused = new Set(stale.map(({ stream }) => stream));
  }
}
