export { isAllowed } from "./allow-list.ts";
export { Bell } from "./bell.ts";
export { Fleet, forEachMember, forEachOwnMember, memberUnits } from "./fleet.ts";
export { followPulse } from "./shares/pulse.ts";
export { followSources } from "./follow-sources.ts";
export { readHub, recordApproval, recordRestore } from "./hub-identity.ts";
export type { HubView } from "./hub-view.ts";
export { connectionVersion, connectMember, type MemberContext, pushTask, readMembership } from "./member.ts";
export { runServices } from "./run.ts";
export type { Context, Host, Service } from "./service.ts";
export {
  MAX_WITHDRAWALS,
  readAllowList,
  readAuthoritySetting,
  readConsoleSettings,
  readEventsUrl,
  readSettings,
  type Settings,
} from "./settings.ts";
export { type NamedTask, TaskSet } from "./task-set.ts";
export { allOf, childOf, keepRunning, together, untilAborted } from "./tasks.ts";
export { Waiters } from "./waiters.ts";
export type { Result, WorkQueue } from "./work-queue.ts";
