/** Measures the console's page in Chromium, with a large fleet. */
/// <reference lib="dom" />
import { cpus, loadavg } from "node:os";
import { Kube, loadKubeconfig, pause, refOf } from "@skerry/kube";
import type { LabDescription } from "@skerry/lab";
import type { Browser, Page } from "playwright-core";
import { DESKTOP, launchBrowser, NO_BROWSER } from "../support/browser.ts";
import { deployment, EVENLY, namespace, policy } from "../support/manifests.ts";
import { inLab, readCounts } from "./harness.ts";
import { inParallel } from "./population.ts";

const { workloads } = readCounts({ workloads: 5000 });
const NAMESPACES = 50;
const LOADS = 5;
const FRAMES = 300;
const EDITS = 20;
const SEARCH = "service-12";

const teamOf = (index: number) => `team-${index % NAMESPACES}`;
const workloadOf = (index: number) => deployment(teamOf(index), `service-${index}`, 3);

if (NO_BROWSER) throw new Error(NO_BROWSER);
await inLab({ clusters: 3, bare: true }, async (lab, signal) => {
  const hub = new Kube(loadKubeconfig({ kubeconfig: lab.kubeconfig, context: "hub" }));
  const browser = await launchBrowser();
  try {
    await populate(hub, lab, signal);
    const loads: number[] = [];
    while (loads.length < LOADS) {
      const { page, firstRowsMs } = await load(browser, lab);
      loads.push(firstRowsMs);
      await page.close();
    }
    const { page } = await load(browser, lab);
    const figures = {
      "From the link to the first rows": spread(loads),
      "A frame, scrolling 3 rows in each": spread(await frames(page, 3)),
      "A frame, scrolling 16 rows in each": spread(await frames(page, 16)),
      "From a key in the search to its frame": spread(await keystrokes(page)),
      "From an edit on the hub to the screen": spread(await edits(page, hub, signal)),
    };
    console.log(
      `${workloads} workloads in Chromium ${browser.version()}, on ${cpus().length} × ${cpus()[0]?.model}, at a load of ${loadavg()[0]}`,
    );
    console.table(figures);
    console.log(`Elements in the document: ${await page.locator("*").count()}`);
  } finally {
    await Promise.all([browser.close(), hub.close()]);
  }
});

/** Returns when the console has every workload, and the services are idle. */
async function populate(hub: Kube, lab: LabDescription, signal: AbortSignal): Promise<void> {
  console.error(`Placing ${workloads} Deployments`);
  await inParallel(NAMESPACES, async (index) => {
    await hub.create(namespace(teamOf(index)), signal);
    await hub.create(policy(teamOf(index), EVENLY), signal);
  });
  await inParallel(workloads, (index) => hub.create(workloadOf(index), signal));
  for (let idle = 0; idle < 5; await pause(500, signal)) {
    const metrics = await (await fetch(`${lab.consoleUrl}/metrics`, { signal })).text();
    idle = /^skerry_queue_depth.* [1-9]\d*$/m.test(metrics) ? 0 : idle + 1;
  }
}

/** With an empty cache. */
async function load(browser: Browser, lab: LabDescription) {
  const page = await browser.newPage({ viewport: DESKTOP });
  await page.addInitScript(() => {
    new MutationObserver((_changes, observer) => {
      if (!document.querySelector("[role=rowheader]")) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => performance.mark("rows")));
    }).observe(document, { childList: true, subtree: true });
  });
  await page.goto(`${lab.consoleUrl}/#token=${lab.consoleToken}`);
  const mark = await page.waitForFunction(() => performance.getEntriesByName("rows")[0]?.startTime);
  await page.locator(`[aria-rowcount="${workloads + 1}"]`).waitFor();
  return { page, firstRowsMs: Number(await mark.jsonValue()) };
}

function frames(page: Page, rowsEach: number): Promise<number[]> {
  return page.getByRole("grid").evaluate(
    async (grid, { count, rows }) => {
      const step = (rows * grid.scrollHeight) / Number(grid.ariaRowCount);
      const times: number[] = [];
      for (let before = await new Promise(requestAnimationFrame); times.length < count;) {
        grid.scrollTop = (times.length * step) % grid.scrollHeight;
        const now = await new Promise(requestAnimationFrame);
        times.push(now - before);
        before = now;
      }
      grid.scrollTop = 0;
      return times;
    },
    { count: FRAMES, rows: rowsEach },
  );
}

/** Types a search and rubs it out, three times. A timer that is set in a frame runs once that is painted. */
async function keystrokes(page: Page): Promise<number[]> {
  const search = page.getByRole("searchbox");
  await search.evaluate((input) =>
    input.addEventListener("keydown", ({ timeStamp: start }) =>
      input.addEventListener(
        "input",
        () => requestAnimationFrame(() => setTimeout(() => performance.measure("key", { start }))),
        { once: true },
      ),
    ),
  );
  await search.focus();
  const round = [...SEARCH.split(""), ...Array.from(SEARCH, () => "Backspace")];
  for (const [index, key] of [...round, ...round, ...round].entries()) {
    await page.keyboard.press(key);
    await page.waitForFunction((done) => performance.getEntriesByName("key").length > done, index);
  }
  return page.evaluate(() => performance.getEntriesByName("key").map(({ duration }) => duration));
}

/** Scales the first row's Deployment, with every row in the list. */
async function edits(page: Page, hub: Kube, signal: AbortSignal): Promise<number[]> {
  const times: number[] = [];
  for (let share = 2; times.length < EDITS; share++) {
    // The console gathers changes in ticks. Without this, each edit would fall at the same point in one.
    await pause(300 + 10 * times.length, signal);
    const began = performance.now();
    await hub.patch(refOf(workloadOf(0)), { spec: { replicas: 3 * share } }, signal);
    await page.waitForFunction(
      (text) => document.querySelector('[aria-rowindex="2"] .chip b')?.textContent.endsWith(text),
      `${share} `,
    );
    times.push(performance.now() - began);
  }
  return times;
}

function spread(times: readonly number[]) {
  const inOrder = times.toSorted((a, b) => a - b);
  const at = (share: number) => Number(inOrder[Math.ceil(share * times.length) - 1]?.toFixed(1));
  return { "Median (ms)": at(0.5), "95th percentile": at(0.95), Worst: at(1), Samples: times.length };
}
