// Posts each step of a fail-over to a webhook. The consumer is durable, so it catches up after being away.
// npm install && node failover-webhook.js EVENTS_URL WEBHOOK_URL
import { AckPolicy, connect } from "nats";

const [events, webhook] = process.argv.slice(2).map((url) => new URL(url));
const [user, pass] = [events.username, events.password].map(decodeURIComponent);
const nats = await connect({ servers: events.host, user, pass, maxReconnectAttempts: -1 });

const manager = await nats.jetstreamManager();
await manager.consumers.add("SKERRY_EVENTS", {
  durable_name: "failover-webhook",
  filter_subject: "skerry.events.v1.placement.changed",
  ack_policy: AckPolicy.Explicit,
  max_ack_pending: 1, // Keeps the steps in order through a retry.
});
const consumer = await nats.jetstream().consumers.get("SKERRY_EVENTS", "failover-webhook");

for await (const message of await consumer.consume()) {
  const post = {
    method: "POST",
    headers: { "content-type": "application/cloudevents+json" },
    body: message.data,
  };
  const isDone =
    message.json().data.reason !== "FailedOver" || (await fetch(webhook, post).catch(console.error))?.ok;
  if (isDone) await message.ackAck();
  else message.nak(5000);
}
