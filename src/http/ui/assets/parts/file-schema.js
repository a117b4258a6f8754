// A data file's schema, and the subject to register it under or to map it to.

import { action, button, download, unless } from "../actions.js";
import { getCaller, path, post } from "../api.js";
import { fill, h } from "../dom.js";
import { to } from "../navigation.js";
import { debounced, latestOnly } from "../timing.js";
import { card, labelled, problem, select } from "../widgets.js";

/**
 * Each output of `compound infer`, with its type if a registry takes it.
 * @type {Record<string, {label: string, extension: string, schemaType?: string}>}
 */
const OUTPUTS = {
  avro: { label: "Avro", extension: "avsc", schemaType: "AVRO" },
  "json-schema": { label: "JSON Schema", extension: "schema.json", schemaType: "JSON" },
  protobuf: { label: "Protobuf", extension: "proto", schemaType: "PROTOBUF" },
  sql: { label: "SQL", extension: "sql" },
  bigquery: { label: "BigQuery", extension: "bigquery.json" },
  dictionary: { label: "Data dictionary", extension: "md" },
  stl: { label: "STL that cleans it", extension: "stl" },
};

/** @param {(file: DataFile, subject: string) => Promise<void>} map */
export function schemaCard(map) {
  const [text, outcome, latest] = [h("pre", { tabindex: 0 }), h("div"), latestOnly()];
  const output = select(
    Object.entries(OUTPUTS).map(([key, { label }]) => [key, label]),
    "avro",
    showOutput,
  );
  const subject = h("input", { oninput: debounced(offerRegistering) });
  const name = () => subject.value.trim();
  /** @type {DataFile} */
  let file;

  const register = action("button.primary", "Register", outcome, async () => {
    const body = { schemaType: OUTPUTS[output.value].schemaType, schema: await file.infer(output.value) };
    const { version } = await post(path`/subjects/${name()}/versions`, body);
    location.assign(to("subject", { name: name(), version }));
  });

  async function offerRegistering() {
    const asked = name();
    const { refusals } = await getCaller({ subject: asked });
    if (asked !== name()) return;
    unless(
      register,
      !asked && "Name a subject.",
      refusals.register,
      !OUTPUTS[output.value].schemaType && "A registry does not take this output.",
    );
  }

  async function showOutput() {
    fill(outcome);
    fill(text);
    await Promise.all([
      latest(file.infer(output.value)).then((inferred) => fill(text, inferred)),
      offerRegistering(),
    ]).catch((error) => fill(outcome, problem(error)));
  }

  const save = button("button", "Download", () =>
    download(`${file.stem}.${OUTPUTS[output.value].extension}`, text.textContent),
  );
  const controls = [
    labelled("As", output),
    save,
    labelled("Subject", subject),
    register,
    action("button", "Map to this subject", outcome, () => map(file, name())),
  ];
  return {
    element: card("Schema", h("div.row", controls), outcome, text),
    /** @param {DataFile} shown */
    show(shown) {
      file = shown;
      // This leaves a name that someone has typed as it is.
      subject.defaultValue = `${file.stem}-value`;
      return showOutput();
    },
  };
}
