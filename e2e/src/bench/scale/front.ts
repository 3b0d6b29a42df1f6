import { once } from "node:events";
import { readFileSync } from "node:fs";
import { Agent, createServer, request } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { loadKubeconfig } from "@skerry/kube";
import type { LabDescription } from "@skerry/lab";

export const SLOW_MS = 5000;
const RETRY_AFTER_S = 2;
/** Timers may fire this early. */
const SLACK_MS = 5;

/** Stands before a member with its certificate, and can make it slow or throttle it. As in an API server, probes are never throttled. */
export async function startFront({ dir, kubeconfig }: LabDescription, member: string) {
  const { server, ca } = loadKubeconfig({ kubeconfig, context: member }).endpoint;
  const read = (file: string) => readFileSync(join(dir, "config", member, file));
  const agent = new Agent({ ca, keepAlive: true });
  const refusedAt = new Map<string, number>();
  const front = {
    url: "",
    manner: "prompt" as "prompt" | "slow" | "throttling",
    refusals: 0,
    tooSoon: 0,
    close,
  };

  const listener = createServer({ cert: read("server.crt"), key: read("server.key") }, (asked, answer) => {
    const { method, url: path = "", headers } = asked;
    if (front.manner === "throttling" && path !== "/readyz") {
      const [id, now] = [`${method} ${path}`, performance.now()];
      if (now - (refusedAt.get(id) ?? -Infinity) < 1000 * RETRY_AFTER_S - SLACK_MS) front.tooSoon++;
      refusedAt.set(id, now);
      front.refusals++;
      return void answer.writeHead(429, { "retry-after": String(RETRY_AFTER_S) }).end();
    }
    const passOn = () => {
      const onward = request(server, { method, path, headers, agent }, (response) => {
        answer.writeHead(response.statusCode ?? 502, response.headers).flushHeaders();
        pipeline(response, answer, () => undefined);
      });
      onward.on("error", () => answer.destroy());
      pipeline(asked, onward, () => undefined);
    };
    if (front.manner === "slow") setTimeout(passOn, SLOW_MS);
    else passOn();
  });
  listener.keepAliveTimeout = 0;
  function close() {
    listener.close().closeAllConnections();
    agent.destroy();
  }
  await once(listener.listen(0, "127.0.0.1"), "listening");
  front.url = `https://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  return front;
}
