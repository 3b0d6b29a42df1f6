import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { findProgram } from "@skerry/lab";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { RELEASE } from "../release.ts";
import { agentOf } from "./agent.ts";

test("join runs the agent that the member's chart does", { timeout: 300_000 }, async ({ signal }) => {
  const chart = join(import.meta.dirname, "../../../../infra/charts/skerry-member");
  const helm = await findProgram("helm", { signal });
  const rendered = execFileSync(helm, ["template", chart, "--namespace=skerry-system"], { encoding: "utf8" });
  expect(parse(rendered).spec).toEqual(agentOf(`localhost/skerry:${RELEASE}`).spec);
});
