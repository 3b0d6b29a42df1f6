import { expect, test } from "vitest";
import { phaseOf } from "./phase.ts";

const members = [
  { name: "lost", state: "Unreachable", settled: true },
  { name: "slow", state: "Pending", settled: false },
];
const recording = (state) => ({ metadata: {}, status: { clusters: state && [{ name: "lost", state }] } });

test("the loss of a member is written without waiting for another's answer, and only that", () => {
  expect(phaseOf(recording("Ready"), members, "states")).toBe("moving");
  expect(phaseOf(recording("Unreachable"), members, "states")).toBe("unsettled");
  expect(phaseOf(recording(undefined), members, "states")).toBe("unsettled");
});
