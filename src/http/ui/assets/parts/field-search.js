// The fields whose paths hold some words, in every subject.

import { get, path } from "../api.js";
import { fill, h } from "../dom.js";
import { to } from "../navigation.js";
import { EVERY_CONTEXT, PAGE_SIZE, card, count, pager, problem, table } from "../widgets.js";

/**
 * Nothing, if no field matches.
 * @type {(words: string, offset: string, address: (offset: number) => string) => Promise<Content>}
 */
export async function fieldSearch(words, offset, address) {
  /** @type {() => Promise<FieldSearch>} */
  const search = () =>
    get(path`/api/v1/fields?q=${words}&subjectPrefix=${EVERY_CONTEXT}&offset=${offset}&limit=${PAGE_SIZE}`);
  const [first, element] = [await search(), card("Fields")];

  /** @param {FieldSearch} found */
  function show({ total, fields, pending, skipped }) {
    fill(
      element,
      h("h2", count(total, "field")),
      pending > 0 && h("p.notice", { role: "status" }, `Still searching ${count(pending, "subject")}…`),
      skipped > 0 && h("p.muted", `Some fields of ${count(skipped, "very large schema")} are not searched.`),
      table(["Field", "Type", "Subject", "Doc"], fields.map(row)),
      pager(Number(offset), Number(offset) + fields.length < total, address),
    );
    if (pending > 0)
      search().then(
        (found) => element.isConnected && show(found),
        (error) => element.append(problem(error)),
      );
  }

  show(first);
  return first.total + first.pending + first.skipped > 0 && element;
}

/** @type {(found: FoundField) => Content[]} */
const row = ({ subject, version, message, path, type, doc }) => [
  [h("code", path), message && h("div.muted", `in ${message}`)],
  h("span.muted", type),
  h("a", { href: to("subject", { name: subject, version, message }) }, subject),
  h("span.muted", doc),
];
