import { keyOf } from "@skerry/kube/key";
import type { WorkloadDetail } from "../api/contract.ts";
import { Prose } from "../parts/prose.tsx";
import { HEALTH_TONES, Status } from "../parts/status.tsx";
import { WorkloadLink } from "../parts/workload-link.tsx";

interface Props {
  readonly detail: WorkloadDetail;
}

export function Holds({ detail: { explanation, health, message } }: Props) {
  const holds = explanation?.holds.length ? explanation.holds : message ? [message] : [];
  const notes = explanation?.withheld ?? ["The object is deleted from the hub, so there is no explanation."];
  return (
    <>
      {[...new Set(holds)].map((hold) => (
        <p key={hold} className={`notice ${health === "Healthy" ? "plain" : HEALTH_TONES[health]}`}>
          <span>
            <Prose text={hold} />
          </span>
        </p>
      ))}
      {notes.map((note) => (
        <p key={note} className="notice plain">
          {note}
        </p>
      ))}
    </>
  );
}

export function Policies({ detail: { explanation, policy, reason } }: Props) {
  const { policies = [], overrides = [] } = explanation ?? {};
  return (
    <>
      <h3>Policies</h3>
      <ul className="facts">
        {policies.map(({ policy: ref, won, why }) => (
          <li key={keyOf(ref)}>
            <b>{ref.name}</b>
            <Status tone={won ? "good" : "plain"}>{won ? "Places it" : "Loses"}</Status>
            <span className="aside muted">{ref.kind}</span>
            <p className="muted">{why}</p>
          </li>
        ))}
        {policy && !policies.some(({ policy: { name } }) => name === policy) && (
          <li>
            <b>{policy}</b> placed it.
          </li>
        )}
        {!policy && policies.length === 0 && <li className="muted">No policy places it.</li>}
        {overrides.map(({ kind, name }) => (
          <li key={`${kind}/${name}`}>
            <b>{name}</b>
            <Status tone="plain">Overrides it</Status>
            <span className="aside muted">{kind}</span>
          </li>
        ))}
        {reason && (
          <li>
            <span className="muted">Its shares last changed for the reason</span> {reason}
          </li>
        )}
      </ul>
    </>
  );
}

export function Relations({ detail: { explanation } }: Props) {
  const { follows = [], dependencies = [] } = explanation ?? {};
  if (follows.length + dependencies.length === 0) return null;
  return (
    <>
      <h3>Dependencies</h3>
      <ul className="facts">
        {follows.map(keyOf).map((key) => (
          <li key={key}>
            <span className="muted">Follows</span> <WorkloadLink to={key} />
          </li>
        ))}
        {dependencies.map(({ kind, name }) => (
          <li key={`${kind}/${name}`}>
            <span className="muted">Followed by</span> {kind} {name}
          </li>
        ))}
      </ul>
    </>
  );
}
