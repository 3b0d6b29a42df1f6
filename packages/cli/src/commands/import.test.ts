import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { parse } from "yaml";
import { importPolicies } from "./import.ts";
import { plan } from "./plan.ts";

const folder = mkdtempSync(join(tmpdir(), "skerry-import-"));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.restoreAllMocks());

function saved(name, text) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

async function run(command, options) {
  const [out, err] = [[], []];
  vi.spyOn(process.stdout, "write").mockImplementation((text) => out.push(text) > 0);
  vi.spyOn(console, "log").mockImplementation((text) => out.push(text));
  vi.spyOn(console, "error").mockImplementation((text) => err.push(text));
  const failure = await command(options, new AbortController().signal).catch((error) => error.message);
  vi.restoreAllMocks();
  return { stdout: out.join(""), stderr: err.join("\n"), failure };
}

const POLICY = `apiVersion: core.kubeadmiral.io/v1alpha1
kind: PropagationPolicy
metadata: {name: web}
spec:
  schedulingMode: Duplicate
  placement:
    - cluster: old
`;
const MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

test("prints the policies, with the options applied, and skips the rest", async () => {
  const filename = [saved("a.yaml", `${POLICY}---\n${MAP}`)];
  const ran = await run(importPolicies, { filename, adopt: true, member: ["old=new"], namespace: "shop" });
  expect(parse(ran.stdout)).toMatchObject({
    apiVersion: "skerry.dev/v1alpha1",
    metadata: { name: "web", namespace: "shop" },
    spec: { clusters: [{ name: "new" }], conflictResolution: "Adopt" },
  });
  expect([ran.stderr, ran.failure]).toEqual([expect.stringContaining("ConfigMap (1)"), undefined]);
});

test("names every field that it cannot carry over, and prints nothing unless told to go on", async () => {
  const filename = [saved("b.yaml", `${POLICY}      wieght: 2\n  disableFollowerScheduling: true\n`)];
  const stopped = await run(importPolicies, { filename });
  expect(stopped).toMatchObject({
    stdout: "",
    failure: expect.stringContaining("2 fields cannot be carried"),
  });
  expect(stopped.stderr).toContain("b.yaml:8: spec.placement[0].wieght: unknown field");
  expect(stopped.stderr).toMatch(/b.yaml:9: spec.disableFollowerScheduling: .*skerry.dev\/follow/);

  const partial = await run(importPolicies, { filename, partial: true, output: "json" });
  expect(partial).toMatchObject({ stderr: stopped.stderr, failure: undefined });
  expect(JSON.parse(partial.stdout).items).toHaveLength(1);
});

test.each([
  [MAP, [], "hold no policy"],
  [POLICY, ["old"], "is not OLD=NEW"],
  [POLICY, ["a=c", "b=c"], "repeats a name"],
  [POLICY.replace("v1alpha1", "v2"), [], "1 field cannot"],
])("refuses bad input: %#", async (text, member, message) => {
  expect((await run(importPolicies, { filename: [saved("c.yaml", text)], member })).failure).toContain(
    message,
  );
});

const inputs = process.env.SKERRY_TEST_INPUTS;

describe.skipIf(!inputs)("Karmada's samples", () => {
  const members = [1, 2, 3].map(
    (n) => `apiVersion: skerry.dev/v1alpha1\nkind: Cluster\nmetadata: {name: member${n}}\n`,
  );

  async function planned(sample, ...objects) {
    const path = join(inputs, "peer-policies/karmada", sample);
    const { stdout, failure } = await run(importPolicies, { filename: [path] });
    expect(failure).toBeUndefined();
    const filename = [
      saved("ours.yaml", [stdout, ...members].join("---\n")),
      ...objects.map((name) => join(path, name)),
    ];
    const { placements, changes, warnings } = JSON.parse(
      (await run(plan, { filename, offline: true, output: "json" })).stdout,
    );
    expect(warnings).toEqual([]);
    const edits = ({ diff = "" }) =>
      diff
        .split("\n")
        .filter((line) => /^[-+] /.test(line) && !line.endsWith("{}"))
        .map((line) => line.replace(/ +/, " "));
    return {
      clusters: Object.fromEntries(placements.map(({ resource, clusters }) => [resource.kind, clusters])),
      edits: Object.fromEntries(
        changes.map((change) => [`${change.resource.kind} ${change.cluster}`, edits(change)]),
      ),
    };
  }

  test("nginx is split evenly, and replace adds no key", async () => {
    const { clusters, edits } = await planned("nginx", "deployment.yaml");
    expect(clusters.Deployment).toEqual([
      { name: "member1", replicas: 1 },
      { name: "member2", replicas: 1 },
    ]);
    expect(edits).toEqual({
      "Deployment member1": ["+ annotations:", "+ env: skoala-stage"],
      "Deployment member2": ["+ env: skoala-dev", "+ env-stat: skoala-stage"],
    });
  });

  test("the guestbook and its CRD go to one member, where it is patched", async () => {
    const { clusters, edits } = await planned("guestbook", "guestbook.yaml", "guestbooks-crd.yaml");
    expect(clusters).toEqual({
      Guestbook: [{ name: "member1" }],
      CustomResourceDefinition: [{ name: "member1" }],
    });
    expect(edits["Guestbook member1"]).toEqual([
      "+ annotations:",
      "+ OverridePolicy: test",
      "- size: 2",
      "+ size: 4",
    ]);
  });
});
