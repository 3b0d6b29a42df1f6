import { SERVICES } from "@skerry/api";
import { UserError } from "@skerry/kube";
import * as z from "zod";
import { portNamesOf } from "./cluster/cluster.ts";
import { ClusterPrograms } from "./cluster/programs.ts";
import type { Layout } from "./layout.ts";
import { NATS, NatsPasswords } from "./nats.ts";
import { readJson } from "./private-file.ts";

export const STATE_FORMAT = 1;
export const HUB = "hub";
/** The part that runs every service in a lab that is not split. */
export const ALL_SERVICES = "services";

/** What the last `up` decided. Only `up` writes it. */
const State = z.object({
  format: z.literal(STATE_FORMAT),
  clusters: z.int().nonnegative(),
  split: z.boolean(),
  bare: z.boolean(),
  ports: z.record(z.string(), z.int()),
  passwords: NatsPasswords,
  programs: ClusterPrograms.extend({ nats: z.string(), kubectl: z.string().optional() }),
});
export type State = z.infer<typeof State>;

type Shape = Pick<State, "clusters" | "split">;

export function readState(layout: Layout): State | undefined {
  const format = readJson(layout.state, z.object({ format: z.number() }))?.format ?? STATE_FORMAT;
  if (format !== STATE_FORMAT) {
    throw new UserError(
      `the lab in ${layout.dir} has format ${format}, and this version of Skerry reads format ${STATE_FORMAT}`,
      "Use the version that made it, or name another folder with --dir.",
    );
  }
  return readJson(layout.state, State);
}

export const membersOf = ({ clusters }: Shape) =>
  Array.from({ length: clusters }, (_, i) => `member-${i + 1}`);

export const servicesOf = ({ split }: Shape): readonly string[] => (split ? SERVICES : [ALL_SERVICES]);

/** All that `lab stop` and `lab start` can name. */
export const partsOf = (shape: Shape) => [HUB, NATS, ...membersOf(shape), ...servicesOf(shape)];

export function portNamesFor(shape: Shape): string[] {
  return [...[HUB, ...membersOf(shape)].flatMap(portNamesOf), NATS, ...servicesOf(shape)];
}
