import { get, path } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { fieldSearch } from "../parts/field-search.js";
import { badge, card, count, empty, heading, pager, subjectLink, table, time } from "../widgets.js";

const FIRST_SCHEMA = `curl ${location.origin}/subjects/greeting-value/versions \\
  --json '{"schema": "\\"string\\""}'`;

/** @type {Page} */
export default async function subjects({ q = "", offset = "0", fieldOffset = "0" }) {
  /** @type {[SearchResults, Content]} */
  const [found, fields] = await Promise.all([
    get(path`/ui/api/search?q=${q}&offset=${offset}`),
    q.trim() !== "" && fieldSearch(q.trim(), fieldOffset, (fieldOffset) => to("", { q, fieldOffset })),
  ]);
  if (found.total + found.ids.length === 0 && !fields) return q ? noMatch(q) : welcome();
  // Later pages of fields would otherwise be below a page of subjects.
  if (Number(fieldOffset) > 0) return [heading(`Results for “${q}”`), fields];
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
    fields,
  ];
}

/** @type {(found: FoundVersion[]) => Content} */
const versions = (found) =>
  table(
    ["Subject", "Version", "Id", "Format", "Registered"],
    found.map(({ subject, version, id, schemaType, registeredAt, deleted, deprecated }) => [
      h("span.strong", subjectLink(subject, version)),
      [version, deleted && [" ", badge("deleted", "bad")], deprecated && [" ", badge("deprecated", "doubt")]],
      id,
      badge(schemaType),
      time(registeredAt),
    ]),
  );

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
