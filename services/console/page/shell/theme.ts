import { stored, storeOf } from "./store.ts";

const choice = stored("localStorage", "skerry.theme");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

const system = () => (prefersDark.matches ? "dark" : "light");
const current = () => choice.get() ?? system();
const store = storeOf(current);
prefersDark.addEventListener("change", store.changed);

export const useTheme = store.useValue;

export function applyTheme(): void {
  document.documentElement.dataset["theme"] = choice.get() ?? "system";
}

/** Going back to the system's scheme forgets the choice, so that the page follows the system again. */
export function toggleTheme(): void {
  const next = current() === "dark" ? "light" : "dark";
  choice.set(next === system() ? undefined : next);
  applyTheme();
  store.changed();
}
