import { existsSync, rmSync } from "node:fs";
import { UserError } from "@skerry/kube";
import type { Lab } from "./lab.ts";
import { membersOf, pullMembersOf } from "./state.ts";
import { type Task, sideBySide } from "./side-by-side.ts";

/**
 * Returns the members that have joined. A refusal fails the start, except after a wipe: a wiped cluster
 * is a stranger to the others, and the steps that `join` then advises need a lab that is running.
 */
export async function joinMembers(
  lab: Lab,
  report: (progress: string) => void,
  signal: AbortSignal,
): Promise<string[]> {
  const { kubeconfig, wiped } = lab.layout;
  const members = membersOf(lab.state);
  const joined: string[] = [];

  const join =
    (member: string): Task =>
    async (s) => {
      try {
        const way = pullMembersOf(lab.state).includes(member) ? ["--pull", "--no-agent"] : ["--push"];
        await lab.skerry(
          ["join", member, "--member-kubeconfig", kubeconfig, "--member-context", member, ...way],
          s,
        );
        joined.push(member);
        report(`Joined ${member}`);
      } catch (error) {
        if (!(error instanceof UserError && existsSync(wiped))) throw error;
        report(`${member} is not joined, since a cluster was wiped: ${error.message}`);
      }
    };
  await sideBySide(members.map(join), signal);

  if (joined.length === members.length) rmSync(wiped, { force: true });
  return joined;
}
