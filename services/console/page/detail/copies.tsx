import type { WorkloadDetail } from "../api/contract.ts";
import { byName } from "../fleet/selection.ts";
import { replicasOf } from "../matrix/row.tsx";
import { Prose } from "../parts/prose.tsx";
import { STATE_TONES, Status } from "../parts/status.tsx";
import { figure } from "../parts/words.ts";

/** Each member's copy, and why it was chosen or was not. Those with a copy come first. */
export function Copies({ detail }: { detail: WorkloadDetail }) {
  const namesIn = (list: readonly { name: string }[] = []) => list.map(({ name }) => name).sort(byName);
  const names = [...new Set([...namesIn(detail.members), ...namesIn(detail.explanation?.members)])];
  return (
    <>
      <h3>Members</h3>
      <ul className="facts">
        {names.map((name) => (
          <Copy key={name} name={name} detail={detail} />
        ))}
        {names.length === 0 && <li className="muted">No member has a copy.</li>}
      </ul>
    </>
  );
}

function Copy({ name, detail }: { name: string; detail: WorkloadDetail }) {
  const isIt = (entry: { name: string }) => entry.name === name;
  const cell = detail.members.find(isIt);
  const copy = detail.copies.find(isIt);
  const standing = detail.explanation?.members.find(isIt);
  const { replicas, room, score } = standing ?? {};
  const figures = [
    replicas !== undefined && replicas !== (cell?.replicas ?? 0) && `moving to ${replicas}`,
    room !== undefined && `room for ${figure(room)}`,
    score !== undefined && `score ${figure(score)}`,
  ];
  return (
    <li>
      <b>{name}</b>
      <Status tone={cell ? STATE_TONES[cell.state] : "plain"}>
        {cell ? `${replicasOf(cell)} ${cell.state}` : "Not chosen"}
      </Status>
      <span className="aside muted">{figures.filter(Boolean).join(" · ")}</span>
      {standing && (
        <p className="muted">
          <Prose text={standing.why} />
        </p>
      )}
      {copy?.message && <p>{copy.message}</p>}
      {standing?.diff && <Diff text={standing.diff} />}
      {copy?.status && (
        <details>
          <summary>Status in the member</summary>
          <pre>{JSON.stringify(copy.status, null, 2)}</pre>
        </details>
      )}
      {copy?.omittedBytes !== undefined && (
        <p className="muted">Its status, of {figure(copy.omittedBytes)} bytes, is too large to show.</p>
      )}
    </li>
  );
}

const LINES: Record<string, string> = { "+": "good", "-": "bad", "@": "muted" };

function Diff({ text }: { text: string }) {
  return (
    <details open>
      <summary>What the overrides change</summary>
      <pre className="diff">
        {text.split("\n").map((line, index) => (
          <span key={index} className={LINES[line.charAt(0)]}>
            {line}
          </span>
        ))}
      </pre>
    </details>
  );
}
