/** The hub's side of a pull member. Nothing that the agent sends is trusted: it chooses no stream and no inbox. */
import type { Msg } from "@nats-io/transport-node";
import { messageOf } from "@skerry/kube";
import * as z from "zod";
import type { Emit } from "../events.ts";
import type { Link } from "../link.ts";
import { ownQueue } from "../own-queue.ts";
import { stewardOf } from "../steward.ts";
import { describeStream } from "../streams.ts";
import { memberStream, type Stream } from "../topic.ts";
import { type Answer, Ask } from "./asks.ts";
import { subjectsOf } from "./subjects.ts";

/** An agent has about ten, and each replica of a service up to three. */
const MAX_CONSUMERS = 500;
const MAX_OPEN_ASKS = 256;
/** An event that the broker refuses for its size would end this side's session. */
const MAX_EVENT_BYTES = 256 * 1024;

/** @param isCurrent False while another replica may have taken over. One that thaws finds requests that are long served. */
export async function attend(
  link: Link,
  member: string,
  emit: Emit,
  signal: AbortSignal,
  isCurrent: () => boolean,
): Promise<void> {
  const { ask, feed } = subjectsOf(member);
  const steward = stewardOf(link);
  const [to, from] = [memberStream("to", member), memberStream("from", member)];

  function streamOf(prefix: string): Stream {
    const stream = [to, from].find(({ subjects }) => prefix.startsWith(subjects.slice(0, -1)));
    if (!stream) throw new Error(`${prefix} is no topic of ${member}`);
    return stream;
  }

  const consumersOf = async ({ name }: Stream) =>
    (await describeStream(link, name))?.state.consumer_count ?? 0;

  async function answer(request: Ask): Promise<Answer> {
    switch (request.to) {
      case "feed": {
        const { prefix, id, after } = request;
        const stream = streamOf(prefix);
        if ((await consumersOf(stream)) >= MAX_CONSUMERS)
          return { refusal: `${stream.name} has ${MAX_CONSUMERS} consumers already` };
        return { backlog: await steward.feed({ ...stream, inbox: feed }, prefix, id, after, signal) };
      }
      case "recount":
        return { backlog: await steward.recount(streamOf(request.prefix), request.prefix, request.id) };
      case "drop":
        await steward.drop(from, request.sequence);
        return {};
      case "purge": {
        const part = await link.admin.streams.getMessage(from.name, { last_by_subj: request.subject });
        return part ? answer({ to: "drop", sequence: part.seq }) : {};
      }
      case "emit":
        if (request.event.data.cluster !== member) return { refusal: `the event is not about ${member}` };
        if (Buffer.byteLength(JSON.stringify(request.event)) > MAX_EVENT_BYTES)
          return { refusal: "the event is larger than 256 KiB" };
        await emit(request.event);
        return {};
    }
  }

  let open = 0;
  async function serve(message: Msg): Promise<Answer> {
    if (open >= MAX_OPEN_ASKS) return { refusal: `more than ${MAX_OPEN_ASKS} requests are open` };
    open++;
    try {
      return await answer(Ask.parse(message.json()));
    } catch (error) {
      return { refusal: error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error) };
    } finally {
      open--;
    }
  }

  signal.throwIfAborted();
  // In a queue with the other replicas, a frozen one would swallow requests for minutes. Each may be served twice.
  const asks = link.nats.subscribe(ask, ownQueue());
  signal.addEventListener("abort", () => asks.unsubscribe(), { once: true });
  for await (const message of asks) {
    if (!isCurrent()) continue;
    // An answer fails only with the connection, which ends the session. Without one, the agent asks a successor.
    serve(message)
      .then((reply) => signal.aborted || message.respond(JSON.stringify(reply)))
      .catch(() => undefined);
  }
}
