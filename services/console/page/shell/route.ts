/** All that a link, a reload or Back must bring back is in the fragment: `#/workloads?health=Degraded`. */
import type { Health } from "../api/contract.ts";
import { queryOf } from "../api/request.ts";
import { HEALTHS } from "../fleet/selection.ts";

export const VIEWS = ["workloads", "members", "events"] as const;

/** An empty text filters nothing. */
export interface Route {
  readonly view: (typeof VIEWS)[number];
  readonly search: string;
  readonly namespace: string;
  readonly health: Health | "";
  /** Objects that run no pods too. */
  readonly all: boolean;
  readonly type: string;
  readonly member: string;
  /** The key of the workload whose detail is open. */
  readonly open: string;
}

export function routeOf(hash: string): Route {
  const [, path, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const values = new URLSearchParams(query);
  const text = (name: string) => values.get(name) ?? "";
  return {
    view: VIEWS.find((view) => view === path) ?? "workloads",
    search: text("search"),
    namespace: text("namespace"),
    health: HEALTHS.find((health) => health === text("health")) ?? "",
    all: text("all") === "true",
    type: text("type"),
    member: text("member"),
    open: text("open"),
  };
}

export const hashOf = ({ view = "workloads", all, ...texts }: Partial<Route>): string =>
  `#/${view}${queryOf({ ...texts, all: all ? "true" : "" })}`;

/** Takes `#token=T`, or any route with a `token` among its values. A plus sign in a token stays one. */
export function splitToken(hash: string): { token: string | undefined; rest: string } {
  const pair = /[#?&](token=[^&]*)/.exec(hash)?.[1];
  const token = pair && new URLSearchParams(pair.replaceAll("+", "%2B")).get("token");
  return { token: token ?? undefined, rest: hashOf(routeOf(hash)) };
}
