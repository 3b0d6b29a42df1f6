import type { ReactNode } from "react";
import type { Overview } from "../api/contract.ts";
import type { Connection } from "../api/follow.ts";
import { Prose } from "../parts/prose.tsx";
import { Status, type Tone } from "../parts/status.tsx";
import { explained, sentence } from "../parts/words.ts";

interface Props {
  readonly connection: Connection;
  readonly hub: Overview["hub"];
  readonly isStale: boolean;
}

export function Banners({ connection, hub, isStale }: Props) {
  return (
    <div role="alert">
      {"failure" in connection && (
        <Banner
          tone="warn"
          title={isStale ? "What you see may be out of date." : "The fleet cannot be shown."}
        >
          <Prose text={explained(connection.failure)} />
          {connection.state === "reconnecting" && " The page keeps trying."}
        </Banner>
      )}
      {hub?.restored !== undefined && (
        <Banner tone="bad" title="The hub was restored, and is read-only.">
          <Prose
            text={`${sentence(hub.restored)}. Nothing changes in the members until \`skerry approve\`.`}
          />
        </Banner>
      )}
      {hub?.doubting && (
        <Banner tone="warn" title="Most members are away, so nothing fails over.">
          The fault may be the hub's own. Check its network.
        </Banner>
      )}
    </div>
  );
}

function Banner({ tone, title, children }: { tone: Tone; title: string; children: ReactNode }) {
  return (
    <p className={`banner ${tone}`}>
      <Status tone={tone}>{title}</Status> <span>{children}</span>
    </p>
  );
}
