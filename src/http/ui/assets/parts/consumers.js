// Declared and running consumers: what each reads, and whether it is behind or waiting.

import { get } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { badge, count, subjectLink, table, time } from "../widgets.js";

/** @type {(filter: Query) => Promise<{consumers: ConsumerStatus[], more: boolean}>} */
export const getConsumers = (filter) => get(`/api/v1/consumers?${new URLSearchParams(filter)}`);

/** @type {(consumers: ConsumerStatus[]) => Content} */
export const consumerList = (consumers) =>
  table(
    ["Consumer", "Subject", "Reads", "State"],
    consumers.map((it) => [identity(it), subjectLink(it.subject, it.version), reads(it), h("div.row", state(it))]),
  );

/** @type {(consumer: ConsumerStatus) => Content} */
const identity = ({ name, kind, caller, library, lastSeen }) => [
  h("div.strong", name, " ", badge(kind, kind === "running" ? "accent" : "plain")),
  h("div.muted", lastSeen ? [`${caller} · ${library} · seen `, time(lastSeen)] : `by ${caller}`),
];

/** @type {(consumer: ConsumerStatus) => string} */
function reads({ ownSchema, version }) {
  if (!ownSchema) return version ? `Version ${version}` : "";
  return version ? `Its own schema, by way of version ${version}` : "Its own schema";
}

/** @param {ConsumerStatus} consumer */
function state({ behind, waiting, waitingFor, deprecation }) {
  const notes = [
    behind > 0 && badge(`${count(behind, "version")} behind`, "doubt"),
    deprecation && badge(`deprecated, move by ${deprecation.date}`, "doubt"),
    waiting && [badge("waiting", "bad"), waitingFor.map((id) => h("a", { href: to("mapping", { id }) }, `for #${id}`))],
  ];
  return notes.some(Boolean) ? notes : badge("up to date", "good");
}
