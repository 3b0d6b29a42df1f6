import { describe, expect, test } from "vitest";
import { foldAutoscaler } from "./autoscaler.ts";
import { foldCronJob } from "./cron-job.ts";
import { foldDisruptionBudget } from "./disruption-budget.ts";
import { foldService } from "./load-balancer.ts";
import { foldPod } from "./pod.ts";
import { foldClaim, foldVolume } from "./storage.ts";
import { across, onHub, saying, SILENT } from "./testing.ts";

describe("a Pod", () => {
  const spec = { restartPolicy: "Never", containers: [{ name: "app" }] };
  const copy = (phase, state, ready, more) =>
    saying(
      {
        phase,
        podIP: "10.0.0.1",
        startTime: "2030-01-01T00:00:00Z",
        conditions: [{ type: "Ready", status: ready ? "True" : "False" }],
        containerStatuses: ["sidecar", "app"].map((name) => ({ name, state, ready })),
      },
      more,
    );
  const running = copy("Running", { running: {} }, true);
  const done = copy("Succeeded", { terminated: { exitCode: 0 } }, false, { state: "Complete" });
  const failed = copy("Failed", { terminated: { exitCode: 1 } }, false, { state: "Failed" });
  const fold = (parts, previous = { phase: "Pending", qosClass: "BestEffort" }) =>
    foldPod(onHub(spec, previous), across(parts));

  test.each([
    ["Running", [running, done]],
    ["Pending", [done, SILENT]],
    ["Failed", [failed, running]],
    ["Succeeded", [done, done]],
  ])("is %s by its worst copy", (phase, parts) => {
    expect(fold(parts)).toMatchObject({
      phase,
      qosClass: "BestEffort",
      containerStatuses: [{ name: "app" }],
    });
    expect(fold(parts)).not.toHaveProperty("podIP");
  });

  test("is not ready while a member is silent", () => {
    expect(fold([running, SILENT], fold([running, running]))).toMatchObject({
      phase: "Running",
      conditions: [{ status: "Unknown", message: "m1: it is down" }],
      containerStatuses: [{ ready: false }],
    });
  });

  test("never shows a container that ended as running again", () => {
    expect(fold([done, running], fold([done, SILENT])).containerStatuses[0].state).toHaveProperty(
      "terminated",
    );
  });
});

test("a load balancer's first address waits for every member's, and a silent member's is dropped", () => {
  const at = (ip) => saying({ loadBalancer: { ingress: [{ ip }] } });
  const fold = (parts, previous, type = "LoadBalancer") =>
    foldService(onHub({ type }, previous), across(parts));
  expect(fold([at("a"), saying({})]).loadBalancer.ingress).toEqual([]);
  const both = fold([at("a"), at("b"), at("a")]);
  expect(both.loadBalancer.ingress).toEqual([{ ip: "a" }, { ip: "b" }]);
  expect(fold([SILENT, at("b")], both).loadBalancer.ingress).toEqual([{ ip: "b" }]);
  expect(fold([at("a")], both, "ClusterIP").loadBalancer).toEqual({});
});

test("a claim is Bound when every copy is, with the least capacity, and a volume shows its worst phase", () => {
  const bound = (storage) => saying({ phase: "Bound", capacity: { storage } });
  expect(foldClaim(onHub(), across([bound("1Gi"), bound("900Mi")]))).toMatchObject({
    phase: "Bound",
    capacity: { storage: "900Mi" },
  });
  expect(foldClaim(onHub(), across([bound("1Gi"), SILENT])).phase).toBe("Pending");
  expect(
    foldVolume(onHub(), across([bound("1Gi"), saying({ phase: "Failed", message: "no disk" })])),
  ).toMatchObject({ phase: "Failed", message: "m1: no disk" });
});

test("a CronJob's last success is one that every member has had", () => {
  const ran = (time) =>
    saying({ lastScheduleTime: time, lastSuccessfulTime: time, active: [{ name: time }] });
  const status = foldCronJob(onHub(), across([ran("2"), ran("1")]));
  expect(status).toEqual({
    lastScheduleTime: "2",
    lastSuccessfulTime: "1",
    active: [{ name: "2" }, { name: "1" }],
  });
  expect(foldCronJob(onHub({}, status), across([ran("3"), SILENT]))).toMatchObject({
    lastScheduleTime: "3",
    lastSuccessfulTime: "1",
  });
});

test("a disruption budget is observed when every member's controller has seen it", () => {
  const seen = (observedGeneration) => saying({ observedGeneration, currentHealthy: 2 });
  const fold = (...parts) => foldDisruptionBudget(onHub({}, { observedGeneration: 1 }), across(parts));
  expect(fold(seen(7), seen(6))).toMatchObject({ observedGeneration: 1, currentHealthy: 4 });
  expect(fold(seen(7), seen(7)).observedGeneration).toBe(2);
});

test("an HPA is limited if one copy is, and able to scale if all are", () => {
  const scaler = (desiredReplicas, status) =>
    saying({
      desiredReplicas,
      currentMetrics: [desiredReplicas],
      conditions: ["AbleToScale", "ScalingLimited"].map((type) => ({ type, status })),
    });
  expect(foldAutoscaler(onHub(), across([scaler(1, "True"), scaler(4, "False")]))).toMatchObject({
    desiredReplicas: 5,
    currentMetrics: [4],
    conditions: [
      { type: "AbleToScale", status: "False" },
      { type: "ScalingLimited", status: "True" },
    ],
  });
});
