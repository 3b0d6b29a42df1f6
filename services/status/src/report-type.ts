import { dateFindings, type Finding } from "@skerry/api";
import { hasCode, sameJson } from "@skerry/kube";
import type { Context } from "@skerry/runtime";

/** Writes one ResourceType's status. */
export async function reportType({ hub, view }: Context, name: string, signal: AbortSignal): Promise<void> {
  const described = view.trusted && view.resourceTypes().find(({ metadata }) => metadata.name === name);
  if (!described) return;

  const problem = view.types.problemWith(described);
  const finding: Finding = {
    type: "Valid",
    status: problem ? "False" : "True",
    reason: problem ? "Invalid" : "Valid",
    message: problem ?? "",
    observedGeneration: described.metadata.generation,
  };
  const status = { conditions: dateFindings([finding], described.status?.conditions, new Date()) };
  if (sameJson(status, described.status)) return;
  try {
    await view.echo(
      await hub.setStatus(described, status, signal),
      described.metadata.resourceVersion,
      signal,
    );
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
  }
}
