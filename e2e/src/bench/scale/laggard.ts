import { loadKubeconfig, pause } from "@skerry/kube";
import { reroute } from "../../support/reroute.ts";
import { medianOf } from "../quantile.ts";
import type { Estate, Figures } from "./estate.ts";
import { SLOW_MS, startFront } from "./front.ts";

/** Long enough for a member to be probed in full, and to be given up if that is to happen. */
const SPELL_MS = 40_000;
const REST_MS = 200;

/** Times edits to the other members while the last one is well, slow, throttling, and well again. */
export async function laggard(estate: Estate, signal: AbortSignal): Promise<Figures> {
  const { lab, hub } = estate;
  const name = lab.members.at(-1) ?? "";
  const front = await startFront(lab, name);
  const medianWhile = async (manner: typeof front.manner) => {
    front.manner = manner;
    const times: number[] = [];
    for (const end = performance.now() + SPELL_MS; performance.now() < end; await pause(REST_MS, signal))
      times.push(await estate.timeEdit(signal, estate.members.slice(0, -1)));
    front.manner = "prompt";
    await pause(SLOW_MS, signal);
    await estate.untilResting(signal);
    return medianOf(times);
  };

  try {
    await reroute(hub, name, front.url, signal);
    await estate.untilResting(signal);
    return {
      "An edit, with all members well (ms)": await medianWhile("prompt"),
      "With one that answers in 5 s (ms)": await medianWhile("slow"),
      "With one that answers 429 (ms)": await medianWhile("throttling"),
      "With all well again (ms)": await medianWhile("prompt"),
      "Requests refused with 429": front.refusals,
      "Of those, sent before Retry-After": front.tooSoon,
    };
  } finally {
    await reroute(
      hub,
      name,
      loadKubeconfig({ kubeconfig: lab.kubeconfig, context: name }).endpoint.server,
      signal,
    );
    front.close();
  }
}
