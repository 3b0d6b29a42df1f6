import { readFileSync } from "node:fs";
import * as z from "zod";

const AuditEvent = z.object({
  verb: z.string(),
  requestURI: z.string(),
  user: z.object({ username: z.string() }),
  objectRef: z.object({ namespace: z.string().optional() }).optional(),
  responseStatus: z.object({ code: z.number() }).optional(),
});

export interface Write {
  readonly user: string;
  readonly namespace: string | undefined;
  /** Such as `patch /apis/apps/v1/… 200`. */
  readonly summary: string;
}

/** Returns a function that lists the write requests that an API server has had since, refused ones too. */
export function recordWrites(auditLog: string): () => Write[] {
  const offset = readFileSync(auditLog).lastIndexOf("\n") + 1;
  return () =>
    readFileSync(auditLog)
      .subarray(offset)
      .toString()
      .split("\n")
      .slice(0, -1)
      .map((line) => AuditEvent.parse(JSON.parse(line)))
      .filter(({ requestURI }) => !requestURI.includes("dryRun="))
      .map(({ user, verb, requestURI, objectRef, responseStatus }) => ({
        user: user.username,
        namespace: objectRef?.namespace,
        summary: `${verb} ${requestURI} ${responseStatus?.code}`,
      }));
}

/** The hub's users in the lab, and the service account in a member. */
export const isSkerry = ({ user }: Write): boolean =>
  /^skerry(:|$)/.test(user) || user === "system:serviceaccount:skerry-system:skerry";
