import { expect, test, vi } from "vitest";
import { SharedWork } from "./shared-work.ts";

test("the caller who began the work can give up, and another still gets its result", async () => {
  const shared = new SharedWork();
  let finish;
  const start = vi.fn(() => new Promise((resolve) => (finish = resolve)));
  const impatient = new AbortController();
  const [first, second] = [impatient, new AbortController()].map(({ signal }) =>
    shared.join("key", start, signal),
  );

  impatient.abort(new Error("gave up"));
  await expect(first).rejects.toThrow("gave up");
  finish("done");
  expect(await second).toBe("done");
  expect(start).toHaveBeenCalledOnce();
});
