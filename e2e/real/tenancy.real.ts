/** One member of two real nodes. The first runs the control planes, and the second is a Machine. */
import { join } from "node:path";
import { readLab } from "@skerry/lab";
import { afterAll, describe, inject } from "vitest";
import { Fleet } from "../src/support/fleet.ts";
import { ok, run, skerry } from "../src/support/run.ts";
import { buildWebImage } from "./images.ts";
import { beginningStories } from "./tenancy/beginning.ts";
import { careStories } from "./tenancy/care.ts";
import { endStories } from "./tenancy/end.ts";
import { Estate, OLDER } from "./tenancy/estate.ts";
import { exampleStory } from "./tenancy/example.ts";

const scratch = inject("scratch");
const [dir, older] = [join(scratch, "real-tenancy"), join(scratch, "older")];
afterAll(() => skerry("down", "--dir", dir));
const conda = ["create", "--yes", "--quiet", "--no-deps", "--override-channels", "--channel=conda-forge"];
await Promise.all([
  ok(skerry("up", "--real-nodes", "--clusters=1", "--machines", "--split", "--detach", "--dir", dir)),
  ok(run("micromamba", [...conda, `--prefix=${older}`, `kubernetes-server=${OLDER.slice(1)}`])),
]);
await ok(skerry("lab", "load", await buildWebImage(scratch), "--tenants", "--dir", dir));
await ok(skerry("lab", "load", "--tenants", join(older, "bin"), "--into=member-1-node-1", "--dir", dir));
const estate = new Estate(new Fleet(readLab(dir)));
afterAll(() => Promise.all([estate.hub, estate.host].map(({ kube }) => kube.close())));

describe("a tenant begins", () => beginningStories(estate));
describe("it is looked after", () => careStories(estate));
describe("it ends", () => endStories(estate));
exampleStory(estate);
