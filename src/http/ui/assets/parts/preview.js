// Records before and after the mapping.

import { parseExactly, send } from "../api.js";
import { fill, h } from "../dom.js";
import { Draft } from "../drafts.js";
import { debounced, latestOnly } from "../timing.js";
import { count, labelled, messageOf, problem } from "../widgets.js";

const SHOWN_RECORDS = 20;

/** @typedef {{line: number, before: string, after?: string, errors: string[]}} Outcome */

/**
 * @param {string} name Under which pasted records are kept.
 * @param {SchemaPair} schemas
 * @param {unknown[]} records
 */
export function preview(name, schemas, records) {
  /** @type {Draft<string>} */
  const pasted = new Draft(`records of ${name}`, sessionStorage);
  const area = h(
    "textarea",
    { rows: 4, spellcheck: "false", wrap: "off" },
    pasted.read() ?? records.map((it) => JSON.stringify(it)).join("\n"),
  );
  const [results, latest] = [h("div.results"), latestOnly()];
  /** @type {MappingReport | undefined} */
  let mapping;

  /** @param {MappingReport | undefined} current There is none while the STL has mistakes. */
  async function run(current) {
    mapping = current;
    const shown = current
      ? convert(schemas, current, area.value).then((outcomes) => report(outcomes, current), problem)
      : Promise.resolve(null);
    fill(results, await latest(shown));
  }

  area.addEventListener("input", () => pasted.write(area.value || undefined));
  area.addEventListener(
    "input",
    debounced(() => run(mapping)),
  );
  return { element: [labelled("One JSON record a line; edit them or paste your own", area), results], run };
}

/** @type {(schemas: SchemaPair, mapping: MappingReport, text: string) => Promise<Outcome[]>} */
async function convert(schemas, { stl, verdict }, text) {
  const outcomes = text.split("\n").flatMap((line, at) => (line.trim() ? [parsed(line, at + 1)] : []));
  const readable = outcomes.filter((outcome) => outcome.errors.length === 0);
  const request = {
    ...schemas,
    stl,
    records: readable.map((it) => parseExactly(it.before)),
    partial: verdict !== "complete",
  };
  const { records, errors } = parseExactly(await send("POST", "/api/v1/transform", request));
  readable.forEach((outcome, at) => (outcome.after = indented(records[at])));
  for (const { index, message } of errors) readable[index].errors.push(message);
  return outcomes;
}

/** @type {(text: string, line: number) => Outcome} */
function parsed(text, line) {
  try {
    return { line, before: indented(parseExactly(text)), errors: [] };
  } catch (error) {
    return { line, before: text, errors: [`It is not JSON: ${messageOf(error)}`] };
  }
}

/** @type {(record: unknown) => string} */
const indented = (record) => JSON.stringify(record, null, 2);

/** @type {(outcomes: Outcome[], mapping: MappingReport) => Content} */
function report(outcomes, { verdict }) {
  const { failed = [], converted = [] } = Object.groupBy(outcomes, (it) =>
    it.errors.length > 0 ? "failed" : "converted",
  );
  const total = count(outcomes.length, "record");
  return [
    verdict !== "complete" &&
      h("p.notice.doubt", "No record converts until every field is supplied. These show the fields that are."),
    failed.length > 0
      ? h("p.notice.bad", { role: "status" }, `${failed.length} of ${total} failed.`)
      : verdict === "complete" && h("p.muted", { role: "status" }, `${total} converted.`),
    [...failed, ...converted].slice(0, SHOWN_RECORDS).map(beforeAndAfter),
    outcomes.length > SHOWN_RECORDS && h("p.muted", `${SHOWN_RECORDS} are shown, the failures first.`),
  ];
}

/** @type {(outcome: Outcome) => Content} */
const beforeAndAfter = ({ line, before, after, errors }) =>
  h(
    "div.before-after",
    h("pre", { "aria-label": "Before" }, before),
    h("span.muted", "→"),
    errors.length > 0
      ? h("p.notice.bad", h("span.strong", `Line ${line} fails\n`), errors.join("\n"))
      : h("pre", { "aria-label": "After" }, after),
  );
