import { type KeyboardEvent, useMemo, useRef } from "react";
import type { Fleet } from "../fleet/copy.ts";
import { columnsOf, HEALTHS, namespacesOf, select, type Selection, sorted } from "../fleet/selection.ts";
import { MemberStrip } from "../members/members-view.tsx";
import { Empty } from "../parts/empty.tsx";
import { Choice, Search } from "../parts/fields.tsx";
import { Glyph, HEALTH_TONES } from "../parts/status.tsx";
import { countOf, figure } from "../parts/words.ts";
import { go } from "../shell/location.ts";
import type { Route } from "../shell/route.ts";
import { Matrix } from "./matrix.tsx";

export function WorkloadsView({ fleet, route }: { fleet: Fleet; route: Route }) {
  const { members, overview } = fleet;
  const { search, namespace, health, all, open } = route;
  const grid = useRef<HTMLDivElement>(null);
  const workloads = useMemo(() => sorted(fleet.workloads.values()), [fleet.workloads]);
  const namespaces = useMemo(() => namespacesOf(workloads), [workloads]);
  // By way of a text, so that the rows are drawn again only when the names change.
  const names = useMemo(() => columnsOf(members, workloads).join(" "), [members, workloads]);
  const columns = useMemo(() => names.split(" ").filter(Boolean), [names]);
  const { rows, counts, podless } = useMemo(
    () => select(workloads, { search, namespace, health, all }),
    [workloads, search, namespace, health, all],
  );

  const toGrid = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== "ArrowDown") return;
    event.preventDefault();
    grid.current?.focus();
  };
  return (
    <>
      {overview?.seesMembers && <MemberStrip members={members} />}
      <section className="panel filling" aria-label="Workloads">
        <div className="toolbar">
          <h2 className="unseen">Workloads</h2>
          <Search label="Search workloads" value={search} onKeyDown={toGrid} />
          <Choice
            label="Namespace"
            any="All namespaces"
            options={namespaces}
            value={namespace}
            onChange={(value) => go({ namespace: value })}
          />
          <HealthCounts counts={counts} chosen={health} />
        </div>
        {rows.length > 0 ? (
          <Matrix
            filter={[search, namespace, health, all].join()}
            ref={grid}
            {...{ rows, columns, members, open }}
          />
        ) : (
          <NoRows total={workloads.length} podless={podless} />
        )}
        <footer className="toolbar muted">
          <output>{countOf(rows.length, all ? "object" : "workload")}</output>
          <label>
            <input type="checkbox" checked={all} onChange={({ target }) => go({ all: target.checked })} />
            Show objects that run no pods ({figure(podless)})
          </label>
          <span className="keys">
            <kbd>↑</kbd>
            <kbd>↓</kbd> move <kbd>Enter</kbd> open <kbd>Esc</kbd> back
          </span>
        </footer>
      </section>
    </>
  );
}

function HealthCounts({ counts, chosen }: { counts: Selection["counts"]; chosen: Route["health"] }) {
  return (
    <fieldset className="counts" aria-label="Health">
      {HEALTHS.map((health) => (
        <button
          key={health}
          aria-pressed={health === chosen}
          onClick={() => go({ health: health === chosen ? "" : health })}
        >
          <Glyph tone={counts[health] > 0 ? HEALTH_TONES[health] : "plain"} />
          <b>{figure(counts[health])}</b> {health}
        </button>
      ))}
    </fieldset>
  );
}

function NoRows({ total, podless }: { total: number; podless: number }) {
  if (total === 0) {
    return (
      <Empty title="Nothing that you may see is placed">
        Apply a PropagationPolicy to the hub, beside your manifests. To see a namespace, you need the right to
        list <code>placements.skerry.dev</code> in it.
      </Empty>
    );
  }
  return (
    <Empty title="No workload matches">
      {podless > 0 && (
        <button onClick={() => go({ all: true })}>Show {countOf(podless, "other object")}</button>
      )}{" "}
      <button onClick={() => go({ search: "", namespace: "", health: "" })}>Clear the filters</button>
    </Empty>
  );
}
