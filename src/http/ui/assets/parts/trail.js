// The audit trail, a page at a time.

import { action } from "../actions.js";
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { card, empty, subjectLink, table, time } from "../widgets.js";

const SHOWN_DETAILS = 5;

/** @param {Query} filter */
export async function trail(filter) {
  const [box, outcome] = [card(null), h("div")];
  /** @type {AuditEntry[]} */
  const entries = [];

  /** @param {Query} page */
  async function load(page) {
    const { entries: older, next } = await get(`/api/v1/audit?${new URLSearchParams({ ...filter, ...page })}`);
    entries.push(...older);
    const more = next && action("button.more", "Older entries", outcome, () => load({ before: next }));
    fill(box, table(["When", "Who", "What", "Subject", "Details"], entries.map(row)), more, outcome);
  }

  await load({});
  return entries.length > 0 ? box : empty("Nothing has been written yet");
}

/** @type {(entry: AuditEntry) => Content[]} */
const row = ({ at, actor, action, subject, details }) => [
  time(at),
  actor,
  h("span.strong", action.replaceAll("_", " ")),
  subject && subjectLink(subject),
  [
    details.slice(0, SHOWN_DETAILS).map((detail) => h("div.muted", detail)),
    details.length > SHOWN_DETAILS && h("div.muted", `and ${details.length - SHOWN_DETAILS} more`),
  ],
];
