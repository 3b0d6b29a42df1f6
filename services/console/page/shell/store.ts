import { useSyncExternalStore } from "react";

/** Lets components follow a value that lives outside React. `read` must give the same value until it changes. */
export function storeOf<Value>(read: () => Value) {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  };
  return {
    changed: () => listeners.forEach((listener) => listener()),
    useValue: () => useSyncExternalStore(subscribe, read),
  };
}

/** A browser may forbid storage. The value then lasts as long as the page. */
export function stored(area: "localStorage" | "sessionStorage", name: string) {
  const attempt = <Result>(action: (storage: Storage) => Result) => {
    try {
      return action(window[area]);
    } catch {
      return undefined;
    }
  };
  let value = attempt((storage) => storage.getItem(name)) ?? undefined;
  return {
    get: () => value,
    set(next: string | undefined) {
      value = next;
      attempt((storage) => (next === undefined ? storage.removeItem(name) : storage.setItem(name, next)));
    },
  };
}
