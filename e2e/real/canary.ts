import { join } from "node:path";
import { pause } from "@skerry/kube";
import { expect, inject, test } from "vitest";
import { weighted } from "../src/support/manifests.ts";
import { Release } from "../src/support/release.ts";
import { ALL, batch, PAUSE } from "../src/support/strategies.ts";
import { installHttpRoutes } from "../src/support/routes.ts";
import { webIngress, webRoute, webService } from "../src/support/web-manifests.ts";
import { signal } from "../src/support/site.ts";
import { startEdge } from "./edge.ts";
import { webServer } from "./web-server.ts";

const NAME = "canary";
const server = (version) => webServer(NAME, version);

export function canaryStory(fleet) {
  const { hub, members, lab } = fleet;

  test("behind nginx, a 20% canary takes its share, and no request fails in a promotion or an abort", async () => {
    const routes = [webIngress(NAME), ...((await installHttpRoutes(hub)) ? [webRoute(NAME)] : [])];
    const steps = [
      { canary: { traffic: { weight: 20 } } },
      PAUSE,
      batch(2, { traffic: { weight: 70 } }),
      PAUSE,
      ALL,
    ];
    const rules = { steps, traffic: { drain: "8s" } };
    const web = await new Release(fleet, server("v1")).begin(
      rules,
      [webService(NAME), ...routes],
      weighted({ "member-1": 1 }),
    );
    await fleet.until(web.workload, "member-1=4:Ready");
    for (const route of routes) await fleet.until(route, "member-1:Applied");
    const edge = await startEdge(lab, members[0], routes, join(inject("scratch"), "edge"));

    const tally = (counts, answer) => Object.assign(counts, { [answer]: (counts[answer] ?? 0) + 1 });
    async function answersTo(kind, requests) {
      const counts = {};
      for (let sent = 0; sent < requests; sent++) tally(counts, await edge.ask(kind));
      return counts;
    }
    for (const { kind } of routes) await expect.poll(() => answersTo(kind, 50)).toEqual({ "200 v1": 50 });
    const steady = {};
    const load = new AbortController();
    const loading = routes.map(async ({ kind }) => {
      // A hundred a second by the clock, because the tests' timers fire late and would thin the load.
      for (let due = performance.now(); !load.signal.aborted; due += 10) {
        if (due > performance.now()) await pause(due - performance.now(), signal);
        tally(steady, await edge.ask(kind));
      }
    });

    try {
      await hub.put(server("v2"));
      await web.untilPausedAt(1);
      for (const { kind } of routes) {
        const { "200 v2": fresh } = await answersTo(kind, 2000);
        expect(fresh).toBeGreaterThanOrEqual(300);
        expect(fresh).toBeLessThanOrEqual(500);
      }
      await web.steer("promote");
      await web.until({ phase: "Succeeded" });

      await hub.put(server("v3"));
      await web.untilPausedAt(1, 2);
      await web.steer("resume");
      await web.untilPausedAt(3, 2);
      await web.steer("abort");
      await web.until({ phase: "RolledBack" }, 2);
      for (const { kind } of routes) expect(await answersTo(kind, 100)).toEqual({ "200 v2": 100 });
    } finally {
      load.abort();
      await Promise.all(loading);
    }
    expect(Object.keys(steady), edge.log()).toEqual(["200 v1", "200 v2", "200 v3"]);
    expect(await web.added()).toEqual([]);
    await edge.stopFollowing();
    for (const object of [web.workload, webService(NAME), ...routes]) await hub.delete(object);
    await expect.poll(() => members[0].list(webService(), NAME)).toEqual([]);
    await web.untilPods("", "");
  });
}
