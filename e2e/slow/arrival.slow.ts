/** Whole applications, and all that comes with them. The stories share one lab, each in a namespace of its own. */
import { afterAll, describe } from "vitest";
import { useFleet } from "../src/support/fleet.ts";
import { skerry } from "../src/support/run.ts";
import { builtInKinds } from "./arrival/built-in-kinds.ts";
import { customKinds } from "./arrival/custom-kinds.ts";
import { dependencies } from "./arrival/dependencies.ts";
import { fidelity } from "./arrival/fidelity.ts";
import { helm } from "./arrival/helm.ts";
import { mishaps } from "./arrival/mishaps.ts";
import { overrides } from "./arrival/overrides.ts";
import { ownership } from "./arrival/ownership.ts";
import { reach } from "./arrival/reach.ts";

const fleet = await useFleet({ name: "arrival" });
afterAll(() => skerry("down", "--dir", fleet.lab.dir));

// The last breaks the fleet.
const stories = {
  fidelity,
  overrides,
  dependencies,
  builtInKinds,
  customKinds,
  ownership,
  reach,
  helm,
  mishaps,
};
for (const [name, tell] of Object.entries(stories)) describe(name, () => tell(fleet));
