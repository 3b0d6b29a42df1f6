import { type UsageAnswer, usageAnswers, type UsageQuestion, usageQuestions } from "@skerry/bus";
import { keyOf, messageOf } from "@skerry/kube";
import type { MemberContext } from "@skerry/runtime";
import type { Copies } from "../copies.ts";
import { Freshness } from "./freshness.ts";
import { readPods } from "./read-pods.ts";
import { sumPods } from "./sum-pods.ts";

const MAX_FAILURE_LENGTH = 300;

/** Answers each question about what the pods of one of Skerry's copies use. */
export async function answerUsage(member: MemberContext, copies: Copies, signal: AbortSignal): Promise<void> {
  const kube = await member.connect();
  const questions = await member.bus.mirror(usageQuestions, signal);
  const answers = await member.bus.writer(usageAnswers, ({ id }) => id, signal);
  const freshnessByKey = new Map<string, Freshness>();

  async function answer(key: string, question: UsageQuestion): Promise<UsageAnswer> {
    const { id, target, gauges } = question;
    // An object of that name that is the member's own must not steer the fleet.
    if (!copies.has(keyOf(target))) return { id, failure: "it holds no copy" };
    try {
      const { pods, samples } = await readPods(kube, question, signal);
      const freshness = freshnessByKey.get(key) ?? new Freshness();
      freshnessByKey.set(key, freshness);
      const fresh = freshness.sift(samples, performance.now());
      return { id, sums: gauges.map((gauge) => sumPods(pods, fresh, gauge)) };
    } catch (error) {
      signal.throwIfAborted();
      return { id, failure: messageOf(error).slice(0, MAX_FAILURE_LENGTH) };
    }
  }

  const queue = member.queue("usage", 8);
  questions.changes.listen((key) => queue.add(key), signal);
  queue.replay([...questions.keys(), ...answers.keys()]);
  await queue.run(async (key) => {
    const question = questions.get(key);
    if (!question) {
      freshnessByKey.delete(key);
      await answers.delete(key);
    } else if (answers.get(key) !== question.id) {
      await answers.put(key, await answer(key, question));
    }
  }, signal);
}
