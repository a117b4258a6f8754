// Two pasted schemas, and a mapping between them that only the browser keeps.

import { action, ask } from "../actions.js";
import { describe, post } from "../api.js";
import { fill, h } from "../dom.js";
import { Draft } from "../drafts.js";
import { workbench } from "../parts/workbench.js";
import { debounced, latestOnly } from "../timing.js";
import { card, heading, labelled, messagePicker, problem, select } from "../widgets.js";

/** @typedef {{typed: SchemaPair, proposed?: SchemaPair, edit?: string}} Work */

/** @type {[string, string][]} */
const FORMATS = [
  ["AVRO", "Avro"],
  ["JSON", "JSON Schema"],
  ["PROTOBUF", "Protobuf"],
];

const EXAMPLE = {
  source: {
    schemaType: "AVRO",
    schema: `{"type": "record", "name": "Trip", "fields": [
  {"name": "trip_id", "type": "string"},
  {"name": "driver_name", "type": "string"},
  {"name": "distance_mi", "type": "double"},
  {"name": "duration_min", "type": "int"},
  {"name": "started",
   "type": {"type": "long", "logicalType": "timestamp-millis"}}
]}`,
  },
  target: {
    schemaType: "PROTOBUF",
    schema: `syntax = "proto3";
import "google/protobuf/timestamp.proto";

message Trip {
  string id = 1;
  string driver = 2;
  double distance_km = 3;
  int64 duration_seconds = 4;
  google.protobuf.Timestamp start_time = 5;
}`,
  },
};

/** @type {Page} */
export default async function playground() {
  /** @type {Draft<Work>} */
  const draft = new Draft("playground");
  /** @type {Work} */
  const work = draft.read() ?? { typed: structuredClone(EXAMPLE) };
  const keep = (/** @type {Partial<Work>} */ change = {}) => draft.write(Object.assign(work, change));
  const [outcome, result] = [h("div"), h("div")];

  /** @type {(schemas: SchemaPair, stl: string | undefined) => Promise<void>} */
  async function show(schemas, stl) {
    const bench = await workbench({
      name: "playground",
      source: { label: "source", reference: schemas.source },
      target: { label: "target", reference: schemas.target },
      report: await post("/api/v1/map", schemas),
      stl,
      onEdit: (edit) => keep({ proposed: schemas, edit }),
    });
    fill(result, bench);
  }

  async function propose() {
    const details =
      "You have edited the mapping. It can be checked against these schemas, or replaced with a new proposal.";
    const answer =
      work.edit === undefined ? "Replace it" : await ask("Keep your mapping?", details, "Replace it", "Keep it");
    if (!answer) return;
    await show(structuredClone(work.typed), answer === "Keep it" ? work.edit : undefined);
    result.scrollIntoView({ block: "nearest" });
  }

  if (work.proposed) await show(work.proposed, work.edit).catch((error) => fill(outcome, problem(error)));
  return [
    heading(
      "Playground",
      "Paste two schemas and try the mapping. Only this browser keeps them.",
      action("button.primary", "Propose a mapping", outcome, propose),
    ),
    outcome,
    h("div.pair", schemaInput("Source", work.typed.source, keep), schemaInput("Target", work.typed.target, keep)),
    result,
  ];
}

/**
 * @param {string} name
 * @param {SchemaReference} typed It is changed in place.
 * @param {() => void} onChange
 */
function schemaInput(name, typed, onChange) {
  const [messages, latest] = [h("div"), latestOnly()];
  const offerSoon = debounced(offerMessages);
  const area = h("textarea", { "aria-label": `${name} schema`, rows: 11, spellcheck: "false" }, typed.schema);

  /** @param {SchemaReference} part */
  function change(part) {
    Object.assign(typed, part);
    onChange();
  }

  async function offerMessages() {
    const described =
      typed.schemaType === "PROTOBUF"
        ? describe({ ...typed, message: undefined }).then((it) => it.messages)
        : Promise.resolve([]);
    // A schema that is half typed keeps the choice that it had.
    const names = await latest(described.catch(() => undefined));
    if (!names) return;
    if (typed.message && !names.some((it) => it === typed.message)) change({ message: undefined });
    fill(
      messages,
      messagePicker(`${name} message`, names, typed.message, (message) => change({ message })),
    );
  }

  const format = select(FORMATS, typed.schemaType, (schemaType) => change({ schemaType }));
  format.addEventListener("change", offerMessages);
  area.addEventListener("input", () => change({ schema: area.value }));
  area.addEventListener("input", offerSoon);
  offerMessages();
  return card(null, h("div.row", labelled(`${name} format`, format), messages), area);
}
