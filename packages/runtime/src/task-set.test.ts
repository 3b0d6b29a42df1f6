import { expect, test } from "vitest";
import { TaskSet } from "./task-set.ts";
import { together, untilAborted } from "./tasks.ts";

function aTask(story, name, version = "1") {
  const run = async (signal) => {
    story.push(`start ${name}${version}`);
    await untilAborted(signal);
    await new Promise(setImmediate);
    story.push(`end ${name}${version}`);
  };
  return [name, { version, run }];
}

test("a task ends before its successor begins, and the others are not disturbed", async () => {
  const story: string[] = [];
  const stop = new AbortController();
  const tasks = new TaskSet();
  tasks.set(new Map([aTask(story, "a"), aTask(story, "b")]));
  const running = tasks.run(stop.signal);
  await expect.poll(() => story).toHaveLength(2);

  tasks.set(new Map([aTask(story, "a", "2"), aTask(story, "b")]));
  await expect.poll(() => story).toEqual(["start a1", "start b1", "end a1", "start a2"]);
  stop.abort();
  await running;
  expect(story.slice(4).sort()).toEqual(["end a2", "end b1"]);
});

test("one failure ends the rest, and is thrown when they have ended", async () => {
  const story: string[] = [];
  const tasks = new TaskSet();
  tasks.set(
    new Map([aTask(story, "a"), ["bad", { version: "1", run: () => Promise.reject(new Error("no")) }]]),
  );
  const other = aTask(story, "b")[1].run;

  await expect(together(new AbortController().signal, (signal) => tasks.run(signal), other)).rejects.toThrow(
    "no",
  );
  expect(story.sort()).toEqual(["end a1", "end b1", "start a1", "start b1"]);
});
