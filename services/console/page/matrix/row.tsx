import { memo } from "react";
import type { Workload } from "../api/contract.ts";
import { Glyph, HEALTH_TONES, STATE_TONES, Status } from "../parts/status.tsx";
import { classes } from "../parts/words.ts";
import { type Place, ROW_PX } from "./geometry.ts";

/** The columns before the members'. */
export const LEADING = ["Workload", "Kind", "Health"];

export const cellId = ({ row, column }: Place): string => `cell-${row}-${column}`;

type Copy = Workload["members"][number];

/** Ready replicas and the share. A member that does not answer has told of none. */
export function replicasOf({ ready, replicas, state }: Copy): string {
  if (replicas === undefined) return "";
  if (ready !== undefined) return `${ready}/${replicas}`;
  return state === "Unreachable" ? `?/${replicas}` : String(replicas);
}

interface Props {
  readonly row: Workload;
  readonly index: number;
  readonly columns: readonly string[];
  /** Its column, if it is in this row. */
  readonly cursor: number | undefined;
  readonly isOpen: boolean;
}

export const Row = memo(function Row({ row, index, columns, cursor, isOpen }: Props) {
  const { kind, namespace, name } = row.resource;
  const copies = new Map(row.members.map((copy) => [copy.name, copy]));
  const at = (column: number, className: string) => ({
    id: column === cursor ? cellId({ row: index, column }) : undefined,
    className: classes(className, column === cursor && "cursor"),
    "aria-colindex": column + 1,
  });
  return (
    <div
      role="row"
      aria-rowindex={index + 2}
      aria-selected={isOpen}
      style={{ top: (index + 1) * ROW_PX, height: ROW_PX }}
    >
      <div role="rowheader" {...at(0, "workload")} title={row.key}>
        <span className="clipped">
          {namespace && <span className="muted">{namespace}/</span>}
          <b>{name}</b>
        </span>
      </div>
      <div role="gridcell" {...at(1, "kind muted")} title={kind}>
        <span className="clipped">{kind}</span>
      </div>
      <div role="gridcell" {...at(2, "health")} title={row.message}>
        <Status tone={HEALTH_TONES[row.health]}>{row.health}</Status>
      </div>
      {columns.map((member, offset) => {
        const copy = copies.get(member);
        return (
          <div key={member} role="gridcell" {...at(LEADING.length + offset, "copy")}>
            {copy && <Cell copy={copy} />}
          </div>
        );
      })}
    </div>
  );
});

function Cell({ copy }: { copy: Copy }) {
  const tone = STATE_TONES[copy.state];
  const replicas = replicasOf(copy);
  return (
    <span className={`chip ${tone}`} title={`${copy.name}: ${replicas} ${copy.state}`}>
      <Glyph tone={tone} />
      {replicas && <b>{replicas} </b>}
      <span className="state clipped">{copy.state}</span>
    </span>
  );
}
