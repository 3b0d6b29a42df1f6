/** Types only: none of the server's code is in the page. */
export type {
  Change,
  Failure,
  Health,
  Member,
  Overview,
  StoredEvent,
  Workload,
  WorkloadDetail,
} from "../../src/contract.ts";
