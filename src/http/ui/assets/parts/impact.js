// What depends on a mapping or a version, and who has used it when.

import { get, path } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { badge, count, listed, subjectLink, table, time } from "../widgets.js";
import { mappingLink, status } from "./mappings.js";

/** @type {(id: number) => Promise<Impact>} */
export const getMappingImpact = (id) => get(path`/api/v1/mappings/${id}/impact`);

/** @type {(impact: Impact) => Content} */
export function impactReport(impact) {
  const { runningConsumers, declaredConsumers, shortcuts, referrers, routes, moreRoutes, mappings } = impact;
  const dependents = [
    runningConsumers.length > 0 && [
      h("h3", "Running consumers"),
      table(["Consumer", "What it does", "Seen"], runningConsumers.flatMap(uses)),
    ],
    section("Declared consumers", declaredConsumers.map(declared)),
    section(
      "Mappings composed from it",
      shortcuts.map((it) => [mappingLink(it), " ", status(it)]),
    ),
    section(
      "Schemas that refer to it",
      referrers.map((it) => [subjectLink(it.subject, it.version), `, version ${it.version}`]),
    ),
    section(
      "Routes",
      [...routeLines(routes), moreRoutes && "There may be more, between versions further apart."].filter(Boolean),
    ),
  ];
  const periods = mappings.flatMap((mapping) => mapping.periods.map((it) => period(mapping, it)));
  return [
    dependents.some(Boolean) ? dependents : h("p.muted", "Nothing is known to depend on it."),
    periods.length > 0 && [h("h3", "In force"), table(["Mapping", "From", "Until"], periods)],
  ];
}

/** @param {Impact} impact */
export function whoWouldStop({ runningConsumers }) {
  const converting = runningConsumers.filter((it) => it.uses.some((use) => use.current && !use.waiting));
  return converting.length > 0 && h("p.notice.bad", `This stops ${count(converting.length, "running consumer")}.`);
}

/** @type {(title: string, items: Content[]) => Content} */
const section = (title, items) =>
  items.length > 0 && [
    h("h3", title),
    h(
      "ul.items",
      items.map((item) => h("li", item)),
    ),
  ];

/** @param {RunningConsumer["version"]} version */
const readerName = (version) => (version ? `version ${version}` : "a schema that is no longer declared");

/** @type {(consumer: RunningConsumer) => Content[][]} */
const uses = ({ name, caller, library, version, consumer, running, uses }) =>
  uses.map((use, at) => [
    at === 0 && [
      h("div.strong", name, !running && [" ", badge("stopped")]),
      h("div.muted", `${caller} · ${library} · reads as ${consumer ?? readerName(version)}`),
    ],
    activity(use),
    [exactTime(use.firstSeen), " to ", exactTime(use.lastSeen)],
  ]);

/** @param {WriterUse} use */
function activity({ writer, waiting, current, mappings }) {
  const [now, earlier] = waiting ? ["Cannot convert", "Could not convert"] : ["Converts", "Converted"];
  const links = mappings.map(({ id, revision }, at) => [
    at > 0 ? " and " : waiting ? " without " : " with ",
    h("a", { href: to("revision", { id, revision }) }, `#${id}, revision ${revision}`),
  ]);
  return [`${current ? now : earlier} version ${writer}`, links];
}

/** @type {(consumer: DependentConsumer) => Content} */
const declared = ({ name, declaredBy, from }) => [
  h("span.strong", name),
  `, declared by ${declaredBy}`,
  from.length > 0 && `, for the records of version ${listed(from)}`,
];

/** @type {(routes: Impact["routes"]) => string[]} */
const routeLines = (routes) =>
  [...Map.groupBy(routes, (route) => route.from)].map(
    ([from, ends]) => `From version ${from} to ${listed(ends.map((end) => end.to))}`,
  );

/** @type {(mapping: MappingSummary, period: Period) => Content[]} */
const period = (mapping, { revision, waiver, from, approvedBy, until, endedBy, revoked, suspended }) => [
  [mappingLink(mapping), `, revision ${revision}`, waiver && ", a waiver"],
  [exactTime(from), h("div.muted", `approved by ${approvedBy}`)],
  until
    ? [exactTime(until), h("div.muted", `${revoked ? "revoked" : "replaced"} by ${endedBy}`)]
    : suspended
      ? "The upgrade from 0.1"
      : badge("still in force", "good"),
];

/**
 * Exact enough to find the records that a wrong mapping converted.
 * @param {string} instant
 */
const exactTime = (instant) => time(instant, "long");
