export { childOf } from "@skerry/kube";
export { requestToken, tokenOf, tokenSecretOf } from "./account-token.ts";
export { isAllowed } from "./allow-list.ts";
export { Bell } from "./bell.ts";
export { Cache } from "./cache.ts";
export { readCloudAccess } from "./cloud-access.ts";
export { type CloudSettings, readCloudSettings } from "./cloud-settings.ts";
export {
  readAllowList,
  readAuthoritySetting,
  readConsoleSettings,
  readEventsUrl,
  readMemberSettings,
  readReaderUrl,
} from "./command-settings.ts";
export { whileElected } from "./election.ts";
export { Fleet, forEachMember, forEachOwnMember, unitOfMember } from "./fleet.ts";
export { type NodeAgentSettings, readNodeAgentSettings } from "./node-agent-settings.ts";
export { replaceFile } from "./replace-file.ts";
export { followPulse } from "./shares/pulse.ts";
export { followSources } from "./follow-sources.ts";
export { readHub, recordApproval, recordRestore } from "./hub-identity.ts";
export { describeHttpError, describeHttpStatus, MAX_ANSWER_BYTES } from "./http-failure.ts";
export type { HubView } from "./hub-view.ts";
export { ACCOUNT, closeAccount, openAccount, revokeToken } from "./join/account.ts";
export { claim, idOf, refuseDouble } from "./join/claim.ts";
export { register, type Way } from "./join/register.ts";
export {
  isMachine,
  type MachineSettings,
  readMachineIdentity,
  readMachineSettings,
} from "./machine-settings.ts";
export {
  type AgentContext,
  connectionVersion,
  connectMember,
  type MemberContext,
  pushTask,
  readCredential,
  readMembership,
} from "./member.ts";
export { type AgentService, runAgent, serverFor } from "./run-agent.ts";
export { runServices } from "./run.ts";
export type { Context, Host, Service } from "./service.ts";
export {
  MAX_WITHDRAWALS,
  isAgent,
  readAgentSettings,
  readResidentSettings,
  type ResidentSettings,
  isResident,
  readSettings,
  type Settings,
} from "./settings.ts";
export { Shell } from "./shell.ts";
export { type NamedTask, TaskSet } from "./task-set.ts";
export { allOf, keepRunning, timedChildOf, together, untilAborted } from "./tasks.ts";
export { Waiters } from "./waiters.ts";
export { type Result, WorkQueue } from "./work-queue.ts";
export { type Trouble, writable } from "./writable.ts";
