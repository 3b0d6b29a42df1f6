import "./members.css";
import { memo } from "react";
import type { Member } from "../api/contract.ts";
import type { Fleet } from "../fleet/copy.ts";
import { byName, matcherOf } from "../fleet/selection.ts";
import { Empty } from "../parts/empty.tsx";
import { Search } from "../parts/fields.tsx";
import { countOf } from "../parts/words.ts";
import { MemberCard } from "./member-card.tsx";
import { isAway, labelsOf, standingOf } from "./standing.ts";

/** Those that are away come first, so that they are in sight however many there are. */
const cardsOf = (members: readonly Member[]) =>
  members
    .toSorted((a, b) => Number(isAway(b)) - Number(isAway(a)) || byName(a.name, b.name))
    .map((member) => <MemberCard key={member.name} member={member} />);

export const MemberStrip = memo(function MemberStrip({ members }: { members: readonly Member[] }) {
  return (
    <section className="member-strip" aria-label="Members" tabIndex={0}>
      <h2 className="unseen">Members</h2>
      {members.length > 0 ? cardsOf(members) : <NoMembers />}
    </section>
  );
});

export function MembersView({ fleet: { members, overview }, search }: { fleet: Fleet; search: string }) {
  if (!overview?.seesMembers) {
    return (
      <Empty title="You may not see the members">
        Ask an administrator of the hub for the right to list <code>clusters.skerry.dev</code>.
      </Empty>
    );
  }
  if (members.length === 0) return <NoMembers />;

  const matches = matcherOf(search);
  const shown = members.filter((member) => matches([member.name, ...labelsOf(member)].join(" ")));
  const ready = members.filter((member) => standingOf(member).tone === "good").length;
  return (
    <>
      <div className="panel toolbar">
        <h2>Members</h2>
        <Search label="Name or label" value={search} />
        <span className="muted">
          {ready} of {countOf(members.length, "member")} ready
        </span>
      </div>
      <section className="member-grid" aria-label="Members" tabIndex={0}>
        {shown.length > 0 ? cardsOf(shown) : <Empty title="No member matches" />}
      </section>
    </>
  );
}

function NoMembers() {
  return (
    <Empty title="No member has joined">
      <code>skerry join</code> adds a cluster to the fleet.
    </Empty>
  );
}
