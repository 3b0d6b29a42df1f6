import { setMaxListeners } from "node:events";
import { Kube, loadKubeconfig } from "@skerry/kube";
import { startApiServer } from "@skerry/lab";
import { expect, test } from "vitest";
import { ApiSurvey, servedOf } from "./api-survey.ts";

test("a group that does not answer keeps its kinds, and one that is no longer listed goes", () => {
  const before = ["gone/v1", "down/v1"].map((apiVersion) => ({ apiVersion, kinds: ["Old"] }));
  const answers = [
    { apiVersion: "v1", kinds: ["Pod", "Node"], current: true },
    { apiVersion: "down/v1", kinds: [], current: false },
    { apiVersion: "unborn/v1", kinds: [], current: false },
  ];
  expect(servedOf(answers, before)).toEqual([
    { apiVersion: "down/v1", kinds: ["Old"] },
    { apiVersion: "v1", kinds: ["Node", "Pod"] },
  ]);
});

test(
  "aggregated and plain discovery agree, also on an API that is down",
  { timeout: 300_000 },
  async ({ signal, onTestFinished }) => {
    setMaxListeners(0, signal);
    const server = await startApiServer({}, signal);
    const kube = new Kube(loadKubeconfig(server));
    onTestFinished(() => kube.close().then(() => server.close()));
    const [aggregated, plain] = [new ApiSurvey(kube), new ApiSurvey(kube, "application/json")];

    const served = servedOf(await plain.ask(signal), []);
    expect(served).toContainEqual({ apiVersion: "batch/v1", kinds: ["CronJob", "Job"] });
    expect(servedOf(await aggregated.ask(signal), [])).toEqual(served);
    const [first] = await aggregated.ask(signal);
    expect((await aggregated.ask(signal))[0], "an unchanged answer is not fetched again").toBe(first);

    const spec = {
      group: "down.example.com",
      version: "v1",
      service: { namespace: "default", name: "absent" },
      groupPriorityMinimum: 1,
      versionPriority: 1,
    };
    const metadata = { name: "v1.down.example.com" };
    await kube.create(
      { apiVersion: "apiregistration.k8s.io/v1", kind: "APIService", metadata, spec },
      signal,
    );
    for (const survey of [aggregated, plain]) {
      await expect
        .poll(() => survey.ask(signal), { timeout: 30_000 })
        .toContainEqual({ apiVersion: "down.example.com/v1", kinds: [], current: false });
    }
  },
);
