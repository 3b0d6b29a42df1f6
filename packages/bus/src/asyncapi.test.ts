/** Keeps the AsyncAPI document equal to the schemas. `npm run generate` rewrites it. */
import { expect, test } from "vitest";
import * as z from "zod";
import { CloudEvent, EVENT_PREFIX, EVENT_STREAM, EVENT_TYPE_PREFIX, eventSchemas } from "./events.ts";

/** As input, so that an object may have more fields: a later release can add some. */
function payloadOf(name, data) {
  const event = CloudEvent.extend({ type: z.literal(EVENT_TYPE_PREFIX + name), data });
  return z.toJSONSchema(event, {
    target: "draft-7",
    io: "input",
    override({ jsonSchema }) {
      if (jsonSchema.format) delete jsonSchema.pattern;
    },
  });
}

const each = (make) =>
  Object.fromEntries(Object.entries(eventSchemas).map(([name, schema]) => [name, make(name, schema)]));

test("docs/asyncapi.json is current", async () => {
  const document = {
    asyncapi: "3.0.0",
    info: {
      title: "Skerry's events",
      version: "1",
      description: `CloudEvents 1.0 in structured JSON, kept in the JetStream stream ${EVENT_STREAM}.`,
    },
    defaultContentType: "application/cloudevents+json",
    servers: {
      nats: { host: "localhost:4222", protocol: "nats", description: "The broker that --events-nats names." },
    },
    channels: each((name, schema) => ({
      address: `${EVENT_PREFIX}.${name}`,
      messages: {
        event: {
          name: EVENT_TYPE_PREFIX + name,
          summary: schema.description,
          payload: payloadOf(name, schema),
        },
      },
    })),
    operations: each((name) => ({ action: "send", channel: { $ref: `#/channels/${name}` } })),
  };
  await expect(`${JSON.stringify(document, undefined, 2)}\n`).toMatchFileSnapshot(
    "../../../docs/asyncapi.json",
  );
});
