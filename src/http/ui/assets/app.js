// Shows the page that the address names.

import { hasCode } from "./api.js";
import { isSearching, updateBar } from "./bar.js";
import { fill, find, h } from "./dom.js";
import { currentAddress, drawWith } from "./navigation.js";
import audit from "./pages/audit.js";
import consumers from "./pages/consumers.js";
import files from "./pages/files.js";
import mapping from "./pages/mapping.js";
import playground from "./pages/playground.js";
import reviews from "./pages/reviews.js";
import revision from "./pages/revision.js";
import signInForm from "./pages/sign-in.js";
import subject from "./pages/subject.js";
import subjects from "./pages/subjects.js";
import webhooks from "./pages/webhooks.js";
import { identify } from "./session.js";
import { latestOnly } from "./timing.js";
import { empty, messageOf } from "./widgets.js";

/**
 * Each page, with the section of the top bar that it belongs to.
 * @type {Map<string, [Page, string]>}
 */
const PAGES = new Map([
  ["", [subjects, "subjects"]],
  ["subject", [subject, "subjects"]],
  ["reviews", [reviews, "reviews"]],
  ["mapping", [mapping, "reviews"]],
  ["revision", [revision, "reviews"]],
  ["consumers", [consumers, "consumers"]],
  ["playground", [playground, "playground"]],
  ["files", [files, "files"]],
  ["audit", [audit, "audit"]],
  ["webhooks", [webhooks, "webhooks"]],
]);

const main = find("main", "page");
const latest = latestOnly();

/** @param {Content} notice */
async function draw(notice) {
  const { page: name, query } = currentAddress();
  const [page, section] = PAGES.get(name) ?? [() => Promise.reject(new Error("There is no such page."))];
  const caller = identify();
  main.ariaBusy = "true";
  fill(main, await latest(caller.then(() => page(query, notice)).catch(notShown)));
  main.ariaBusy = null;
  document.title = `${main.querySelector("h1, h2")?.textContent} · compound`;
  if (!isSearching()) main.focus({ preventScroll: true });
  updateBar(section, query.q ?? "", await caller.catch(() => undefined));
}

/** @type {(error: unknown) => Content} */
const notShown = (error) =>
  hasCode(error, 401) ? signInForm() : empty("This cannot be shown", h("p", { role: "alert" }, messageOf(error)));

drawWith(draw);
