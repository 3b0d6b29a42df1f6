import type { NatsConnection } from "@nats-io/transport-node";

const AGAIN_MS = 1000;

export const isClustered = ({ info }: NatsConnection): boolean => Boolean(info?.cluster);

/**
 * A cluster of NATS drops a request that comes while it chooses a leader, which takes some seconds. So one that is
 * safe to repeat is made again and again. The first answer counts, or else the time-out of the first request.
 */
export function insist<Answer>(nats: NatsConnection, ask: () => Promise<Answer>): Promise<Answer> {
  if (!isClustered(nats)) return ask();
  let timer: NodeJS.Timeout | undefined;
  return new Promise<Answer>((resolve, reject) => {
    const attempt = () => void ask().then(resolve, reject);
    timer = setInterval(attempt, AGAIN_MS);
    attempt();
  }).finally(() => clearInterval(timer));
}
