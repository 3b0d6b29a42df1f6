import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SERVICES } from "@skerry/api";
import { findProgram } from "@skerry/lab";
import { expect, onTestFinished, test } from "vitest";
import { parse, stringify } from "yaml";
import { ok, run } from "../src/support/run.ts";

const promtool = await findProgram("promtool");
const FOLDER = join(import.meta.dirname, "../../infra/monitoring");
const RULES = join(FOLDER, "alerts.yaml");

/** An hour of samples, one a minute. */
const steady = (value) => `${value}+0x60`;
const growing = (step) => `0+${step}x60`;
const active = (service) => `skerry_service_active{service="${service}"}`;
const propagated = (le) => `skerry_propagation_duration_seconds_bucket{le="${le}"}`;
const reconciled = (result) => `skerry_reconcile_duration_seconds_count{service="sync",result="${result}"}`;

const HEALTHY = {
  ...Object.fromEntries(SERVICES.map((service) => [active(service), steady(1)])),
  'skerry_service_active{service="sync",instance="waiting"}': steady(0),
  skerry_hub_read_only: steady(0),
  skerry_hub_doubting: steady(0),
  'skerry_member_ready{member="a"}': steady(1),
  'skerry_member_free_ratio{member="a",resource="cpu"}': steady(0.5),
  'skerry_copies{member="a",state="Ready"}': steady(9),
  'skerry_placements{scheduled="True",reason="Scheduled"}': steady(9),
  'skerry_queue_depth{service="sync",queue="a"}': steady(3),
  skerry_bus_sessions_total: steady(1),
  ...Object.fromEntries(["10", "30", "+Inf"].map((le) => [propagated(le), growing(10)])),
  [reconciled("done")]: growing(10),
  [reconciled("failed")]: growing(1),
};

const FAULTS = [
  ["SkerryServiceDown", { [active("sync")]: steady(0) }],
  ["SkerryServiceDown", { [active("status")]: "1 stale" }],
  ["SkerryHubReadOnly", { skerry_hub_read_only: steady(1) }],
  ["SkerryHubDoubting", { skerry_hub_doubting: steady(1) }],
  ["SkerryMemberDown", { 'skerry_member_ready{member="a"}': steady(0) }],
  ["SkerryMemberFull", { 'skerry_member_free_ratio{member="a",resource="cpu"}': steady(0.01) }],
  ["SkerryCopiesHeldUp", { 'skerry_copies{member="a",state="Refused"}': steady(1) }],
  ["SkerryPlacementsStuck", { 'skerry_placements{scheduled="False",reason="NoClusterFits"}': steady(1) }],
  ["SkerryPropagationSlow", { [propagated("10")]: growing(5) }],
  ["SkerryQueueBacklog", { 'skerry_queue_depth{service="sync",queue="a"}': steady(500) }],
  ["SkerryReconcilesFailing", { [reconciled("failed")]: growing(30) }],
  ["SkerryBusUnstable", { skerry_bus_sessions_total: growing(1) }],
];

async function check(command, document) {
  const folder = mkdtempSync(join(tmpdir(), "skerry-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "input.yaml"), stringify(document));
  expect(await ok(run(promtool, [command, "rules", join(folder, "input.yaml")]))).toContain("SUCCESS");
}

test("a healthy fleet raises no alert, and each fault raises its own and no other", async () => {
  const tests = [[undefined, {}], ...FAULTS].map(([alert, fault]) => ({
    interval: "1m",
    input_series: Object.entries({ ...HEALTHY, ...fault }).map(([series, values]) => ({ series, values })),
    promql_expr_test: [
      {
        expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
        eval_time: "50m",
        exp_samples: alert ? [{ labels: `{alertname=${JSON.stringify(alert)}}`, value: 1 }] : [],
      },
    ],
  }));
  await check("test", { rule_files: [RULES], tests });

  const [{ rules }] = parse(readFileSync(RULES, "utf8")).groups;
  expect(new Set(FAULTS.map(([alert]) => alert))).toEqual(new Set(rules.map(({ alert }) => alert)));
});

test("each query of the dashboard is valid", async () => {
  const { panels } = JSON.parse(readFileSync(join(FOLDER, "dashboard.json"), "utf8"));
  const rules = panels
    .flatMap(({ targets }) => targets)
    .map(({ expr }, index) => ({
      record: `query:${index}`,
      expr: expr.replaceAll("$__rate_interval", "5m"),
    }));
  await check("check", { groups: [{ name: "dashboard", rules }] });
});
