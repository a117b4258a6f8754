// Stored mappings, in a word and in a list.

import { h } from "../dom.js";
import { to } from "../navigation.js";
import { badge, count, subjectLink, table, time } from "../widgets.js";

const TONES = { proposed: "accent", approved: "good", rejected: "bad", waived: "plain" };

/** @type {(mapping: MappingSummary) => Content} */
export const status = ({ status, revision, approvedRevision = revision }) => [
  badge(status, TONES[status]),
  approvedRevision !== revision && [" ", badge(`revision ${approvedRevision} in force`, "good")],
];

/** @type {(end: MappingEnd) => string} */
export const endName = ({ version, consumer }) =>
  version ? `version ${version}` : consumer ? `consumer ${consumer}` : "proposed schema";

/** @param {{source: MappingEnd, target: MappingEnd}} mapping */
export function direction({ source, target }) {
  const message = target.message ?? source.message;
  return `${endName(source)} → ${endName(target)}${message ? ` (${message})` : ""}`;
}

/** @type {(mapping: MappingSummary) => Content} */
export const mappingLink = (mapping) =>
  h("a.strong", { href: to("mapping", { id: mapping.id }) }, `#${mapping.id} ${direction(mapping)}`);

/** @type {(mapping: MappingSummary) => Content} */
export const mappingTitle = (mapping) => [subjectLink(mapping.subject), " ", h("span.muted", direction(mapping))];

/** @param {MappingSummary} mapping */
function attention({ verdict, flagged }) {
  if (verdict !== "complete") return badge(verdict, "bad");
  return flagged > 0 ? badge(`${count(flagged, "field")} in doubt`, "doubt") : badge("no doubts", "good");
}

/** @type {(mappings: MappingSummary[]) => Content} */
export const mappingList = (mappings) =>
  table(
    ["Mapping", "Subject", "Status", "Fields", "Updated"],
    mappings.map((it) => [
      mappingLink(it),
      subjectLink(it.subject),
      status(it),
      attention(it),
      [time(it.updatedAt), ` by ${it.updatedBy}`],
    ]),
  );
