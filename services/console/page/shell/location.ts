import { useMemo } from "react";
import { hashOf, type Route, routeOf } from "./route.ts";
import { storeOf } from "./store.ts";

const store = storeOf(() => location.hash);
addEventListener("hashchange", store.changed);

export function useRoute(): Route {
  const hash = store.useValue();
  return useMemo(() => routeOf(hash), [hash]);
}

/** Changes a part of the route, as a step that Back undoes. */
export function go(change: Partial<Route>): void {
  const hash = hashWith(change);
  if (hash === location.hash) return;
  history.pushState(null, "", hash);
  store.changed();
}

/** For typing, where each letter is not worth a step. */
export const amend = (change: Partial<Route>): void => replaceHash(hashWith(change));

export function replaceHash(hash: string): void {
  history.replaceState(null, "", hash);
  store.changed();
}

const hashWith = (change: Partial<Route>) => hashOf({ ...routeOf(location.hash), ...change });
