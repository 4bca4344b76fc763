/** Light or dark: the system's, until the reader picks the other. */
import { createStore, saved } from "./store.js";

const SAVED_AS = "gemmwatch.theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (prefersDark.matches ? "dark" : "light");

export const theme = createStore("");

/** @param {string} name */
function apply(name) {
  document.documentElement.dataset.theme = name;
  theme.set(name);
}

export function toggleTheme() {
  const name = theme.get() === "dark" ? "light" : "dark";
  saved.write(SAVED_AS, name === systemTheme() ? null : name);
  apply(name);
}

const follow = () => apply(saved.read(SAVED_AS) ?? systemTheme());
prefersDark.addEventListener("change", follow);
follow();
