import { get, path } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { badge, card, count, empty, heading, pager, subjectLink, table, time } from "../widgets.js";

const FIRST_SCHEMA = `curl ${location.origin}/subjects/greeting-value/versions \\
  --json '{"schema": "\\"string\\""}'`;

/** @type {Page} */
export default async function subjects({ q = "", offset = "0" }) {
  /** @type {SearchResults} */
  const found = await get(path`/ui/api/search?q=${q}&offset=${offset}`);
  if (found.total + found.fields.length + found.ids.length === 0) return q ? noMatch(q) : welcome();
  const hasMore = Number(offset) + found.subjects.length < found.total;
  return [
    q ? heading(`Results for “${q}”`) : heading("Subjects", count(found.total, "subject")),
    found.ids.length > 0 && card("Schema id", versions(found.ids)),
    found.total > 0 &&
      card(
        q ? "Subjects" : null,
        versions(found.subjects),
        pager(Number(offset), hasMore, (offset) => to("", { q, offset })),
      ),
    found.fields.length > 0 && card("Fields", table(["Field", "Type", "Subject"], found.fields.map(field))),
  ];
}

/** @type {(found: FoundVersion[]) => Content} */
const versions = (found) =>
  table(
    ["Subject", "Version", "Id", "Format", "Registered"],
    found.map(({ subject, version, id, schemaType, registeredAt, deleted }) => [
      h("span.strong", subjectLink(subject, version)),
      [version, deleted && [" ", badge("deleted", "bad")]],
      id,
      badge(schemaType),
      time(registeredAt),
    ]),
  );

/** @type {(found: FoundField) => Content[]} */
const field = ({ subject, path, type }) => [h("code", path), h("span.muted", type), subjectLink(subject)];

/** @type {(q: string) => Content} */
const noMatch = (q) =>
  empty(`Nothing matches “${q}”`, h("p", "Search for part of a subject's or a field's name, or for a schema id."));

const welcome = () =>
  empty(
    "No subjects yet",
    h("p", "Point a producer at this registry, or register a first schema:"),
    h("pre", FIRST_SCHEMA),
    h(
      "p",
      "You can also ",
      h("a", { href: to("files") }, "start from a data file"),
      ", or ",
      h("a", { href: to("playground") }, "try a mapping"),
      " without storing anything.",
    ),
  );
