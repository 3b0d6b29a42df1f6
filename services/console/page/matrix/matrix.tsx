/**
 * Workloads against members. Only the rows in sight are in the document.
 *
 * So the focus stays on the grid, which names its cursor's cell with aria-activedescendant. The cursor holds on
 * to a workload and not to a place, since rows come and go above it.
 */
import "./matrix.css";
import { type KeyboardEvent, type MouseEvent, type RefObject, useState } from "react";
import { flushSync } from "react-dom";
import type { Member, Workload } from "../api/contract.ts";
import { standingOf } from "../members/standing.ts";
import { Glyph } from "../parts/status.tsx";
import { classes } from "../parts/words.ts";
import { go } from "../shell/location.ts";
import { drawnRows, moved, type Place, ROW_PX } from "./geometry.ts";
import { cellId, LEADING, Row } from "./row.tsx";
import { useViewport } from "./use-viewport.ts";

/** With more members, a cell has room for its count or its state, and not both. */
const MAX_WIDE_COLUMNS = 6;

interface Props {
  readonly ref: RefObject<HTMLDivElement | null>;
  readonly rows: readonly Workload[];
  readonly columns: readonly string[];
  readonly members: readonly Member[];
  readonly open: string;
  /** When it changes, the view and the cursor go back to the top. */
  readonly filter: string;
}

export function Matrix({ ref, rows, columns, members, open, filter }: Props) {
  const { first, page } = useViewport(ref, filter);
  const start = { key: open, row: 0, column: 0, filter };
  const [held, setHeld] = useState(start);
  if (held.filter !== filter) setHeld(start);
  const extent = { rows: rows.length, columns: LEADING.length + columns.length, page };
  const found = rows.findIndex(({ key }) => key === held.key);
  const cursor = {
    row: found >= 0 ? found : Math.min(held.row, rows.length - 1),
    column: Math.min(held.column, extent.columns - 1),
  };
  const hold = (place: Place) => setHeld({ ...place, filter, key: rows[place.row]?.key ?? "" });
  const openAt = (place: Place) => {
    hold(place);
    go({ open: rows[place.row]?.key ?? "" });
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.altKey || event.metaKey) return;
    const next = moved(cursor, event.key, extent);
    if (next) {
      flushSync(() => hold(next));
      document.getElementById(cellId(next))?.scrollIntoView({ block: "nearest", inline: "nearest" });
      // The first column sticks, so it is in sight wherever the others are.
      if (next.column === 0) event.currentTarget.scrollLeft = 0;
    } else if (event.key === "Enter") openAt(cursor);
    else return;
    event.preventDefault();
  };
  const onClick = ({ target }: MouseEvent) => {
    const indexOf = (name: string) =>
      target instanceof Element ? Number(target.closest(`[${name}]`)?.getAttribute(name)) : NaN;
    const place = { row: indexOf("aria-rowindex") - 2, column: indexOf("aria-colindex") - 1 };
    if (place.row >= 0 && place.column >= 0) openAt(place);
  };

  return (
    <div
      ref={ref}
      role="grid"
      className={classes("matrix", columns.length > MAX_WIDE_COLUMNS && "compact")}
      tabIndex={0}
      aria-label="Workloads by member"
      aria-readonly
      aria-rowcount={rows.length + 1}
      aria-colcount={extent.columns}
      aria-activedescendant={cellId(cursor)}
      onKeyDown={onKeyDown}
      onClick={onClick}
    >
      <div role="rowgroup" style={{ height: (rows.length + 1) * ROW_PX }}>
        <div role="row" aria-rowindex={1} className="head" style={{ height: ROW_PX }}>
          {LEADING.map((title) => (
            <div key={title} role="columnheader" className={title.toLowerCase()}>
              {title}
            </div>
          ))}
          {columns.map((name) => (
            <MemberHeader key={name} name={name} member={members.find((member) => member.name === name)} />
          ))}
        </div>
        {drawnRows(first, extent, cursor.row).map((index) => {
          const row = rows[index];
          if (!row) return null;
          const column = index === cursor.row ? cursor.column : undefined;
          return <Row key={row.key} {...{ row, index, columns }} cursor={column} isOpen={row.key === open} />;
        })}
      </div>
    </div>
  );
}

function MemberHeader({ name, member }: { name: string; member: Member | undefined }) {
  const standing = member && standingOf(member);
  const trouble = standing?.tone === "good" ? undefined : standing;
  const title = trouble ? `${name}: ${trouble.label}` : name;
  return (
    <div role="columnheader" className={classes("copy", trouble?.tone)} title={title} aria-label={title}>
      {trouble && <Glyph tone={trouble.tone} />}
      <span className="clipped">{name}</span>
    </div>
  );
}
