import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { PROBE_MS } from "../limits.ts";
import { aTenant, silence } from "../testing.ts";
import { whyUnreachable } from "./probe.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const { signal } = new AbortController();
const answer = async () => "ok";
const unreachable = { reason: "Unreachable", message: expect.stringMatching(/more than 5 s.*https:\/\/api/) };

test.each([
  ["True", [answer], undefined],
  ["True", [silence, answer], undefined],
  ["True", [silence, silence], unreachable],
  ["False", [silence], unreachable],
])("a tenant whose Ready is %s is judged by %o", async (status, replies, expected) => {
  const tenant = { ...aTenant(), status: { conditions: [{ type: "Ready", status }] } };
  const [left, judged] = [[...replies], vi.fn()];
  void whyUnreachable(tenant, "https://api", (scope) => left.shift()(scope), signal).then(judged);

  await vi.advanceTimersByTimeAsync(PROBE_MS * replies.length);
  expect(judged).toHaveBeenCalledWith(expected);
  expect(left).toEqual([]);
});
