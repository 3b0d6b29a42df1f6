import { readFileSync } from "node:fs";

/** Linux counts CPU time in hundredths of a second, whatever its timer's rate. */
const TICKS_PER_SECOND = 100;

export function cpuSecondsOf(pids: readonly number[]): number {
  return total(pids, (pid) => {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ") ?? [];
    return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
  });
}

/** The sum of each process's own peak of resident memory. */
export const peakMibOf = (pids: readonly number[]): number => total(pids, (pid) => mibOf(pid, "VmHWM"));

export const residentMibOf = (pid: number): number => mibOf(pid, "VmRSS");

const mibOf = (pid: number, field: string) =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;

const total = (pids: readonly number[], of: (pid: number) => number) =>
  pids.reduce((sum, pid) => sum + of(pid), 0);
