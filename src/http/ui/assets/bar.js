// The top bar: the sections, the search, the theme, and who is signed in.

import { button } from "./actions.js";
import { get } from "./api.js";
import { fill, find, h } from "./dom.js";
import { to } from "./navigation.js";
import { hasSecret, signOut } from "./session.js";
import { debounced } from "./timing.js";

const search = find("input", "search");

export const isSearching = () => document.activeElement === search;

/**
 * @param {string | undefined} section
 * @param {string} words What is being searched for.
 * @param {Caller | undefined} caller
 */
export function updateBar(section, words, caller) {
  for (const link of find("nav", "sections").querySelectorAll("a")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
    link.hidden = Object.hasOwn(caller?.refusals ?? {}, link.dataset.section ?? "");
  }
  if (!isSearching()) search.value = words;
  const name = caller?.name && h("span.clipped", { title: `Signed in as ${caller.name}` }, caller.name);
  fill(find("div", "caller"), name, hasSecret() && button("button", "Sign out", signOut));
  if (caller) countWaiting();
}

async function countWaiting() {
  /** @type {MappingSummary[]} */
  const waiting = await get("/api/v1/mappings?status=proposed&limit=100").catch(() => []);
  const label = find("span", "waiting");
  fill(label, waiting.length > 99 ? "99+" : waiting.length);
  label.hidden = waiting.length === 0;
}

function runSearch() {
  const address = to("", { q: search.value || undefined });
  // One step back leaves the search, however many letters were typed.
  if (location.hash.startsWith("#/?q=")) location.replace(address);
  else location.assign(address);
}

function switchTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
  applyTheme();
}

function applyTheme() {
  document.documentElement.style.colorScheme = localStorage.theme ?? "";
}

search.addEventListener(
  "input",
  debounced(() => isSearching() && runSearch()),
);
search.form?.addEventListener("submit", (event) => {
  event.preventDefault();
  runSearch();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || document.activeElement?.matches("input, textarea, select")) return;
  event.preventDefault();
  search.focus();
  search.select();
});
find("button", "theme").addEventListener("click", switchTheme);
applyTheme();
