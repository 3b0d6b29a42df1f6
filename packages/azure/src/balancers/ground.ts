import type { Addresses, Surroundings } from "./addresses.ts";
import type { Estate } from "./estate.ts";
import type { Backend, Layout } from "./layout.ts";
import type { Pools } from "./pools.ts";
import type { Undos } from "./undos.ts";

/** What each step of a pass works with. */
export interface Ground extends Surroundings {
  readonly estate: Estate;
  readonly addresses: Addresses;
  readonly layout: Layout;
  readonly pools: Pools;
  readonly undos: Undos;
  readonly nodes: readonly Backend[];
}
