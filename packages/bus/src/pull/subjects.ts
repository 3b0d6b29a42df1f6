/**
 * All that passes between a pull member's account and Skerry's.
 *
 * Permissions within one account would not confine a member: a publisher chooses its reply subject, and
 * JetStream sends its acknowledgement there with the server's own rights. Across accounts the broker
 * substitutes a reply subject of its own, and the answer lands in the member's account whatever it chose.
 */
import { ClusterName } from "@skerry/api";
import { memberStream } from "../topic.ts";

/** What Skerry's account offers. An account has only what the broker's configuration imports into it. */
export const EXPORTS = [
  { service: "skerry.member.>" },
  { service: "$JS.FC.>" },
  { stream: "skerry.agent.>" },
];

export function subjectsOf(member: string) {
  const name = ClusterName.parse(member);
  const streams = [memberStream("to", name), memberStream("from", name)] as const;
  const [ask, tunnel, agent] = [
    `skerry.member.${name}.ask.v1`,
    `skerry.member.${name}.tunnel.v1`,
    `skerry.agent.${name}`,
  ];
  return {
    /** Where the agent asks the hub for what takes JetStream's API. */
    ask,
    /** Below these are the agent's consumers, and the two directions of each tunnel. */
    feed: `${agent}.feed.v1`,
    tunnelToHub: tunnel,
    tunnelToAgent: `${agent}.tunnel.v1`,
    sends: [streams[1].subjects, ask, `${tunnel}.*`, ...streams.map((stream) => `$JS.FC.${stream.name}.>`)],
    receives: `${agent}.>`,
  };
}
