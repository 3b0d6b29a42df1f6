import { type Bus, FLEET } from "@skerry/bus";
import { pause } from "@skerry/kube";
import { ledgerOf } from "./ledger.ts";

const LOOK_MS = 2000;
/** Long enough for a replica that was killed to be replaced. */
const SILENT_LOOKS = 7;

/** Says, every few seconds, whether some replica of another service is at work for the whole fleet. */
export async function followPulse(
  bus: Bus,
  service: string,
  tell: (isAlive: boolean) => void,
  signal: AbortSignal,
): Promise<never> {
  const register = await bus.register(service);
  for (let last = "", silent = 0; ; await pause(LOOK_MS, signal)) {
    const { beats, units } = ledgerOf((await register.read()).text);
    const holder = units[FLEET]?.at;
    const pulse = holder ? `${holder} ${beats[holder]}` : last;
    silent = pulse === last ? silent + 1 : 0;
    last = pulse;
    tell(silent < SILENT_LOOKS);
  }
}
