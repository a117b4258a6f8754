// Who reads a subject.

import { get, path } from "../../api.js";
import { h } from "../../dom.js";
import { to } from "../../navigation.js";
import { status } from "../../parts/mappings.js";
import { card, empty, table, time } from "../../widgets.js";

/** @param {SubjectView} subject */
export default async function consumers({ name }) {
  /** @type {Consumer[]} */
  const found = await get(path`/api/v1/subjects/${name}/consumers`);
  if (found.length > 0) return card(null, table(["Consumer", "Reads", "Mappings", "Declared"], found.map(row)));
  return empty(
    "No declared consumers",
    h("p", "A consumer that declares the schema it reads with is protected by name:"),
    h("pre", path`PUT /api/v1/subjects/${name}/consumers/NAME`),
  );
}

/** @type {(consumer: Consumer) => Content[]} */
const row = ({ name, version, schemaType, mappings, declaredAt, declaredBy }) => [
  h("span.strong", name),
  version ? `Version ${version}` : `Its own ${schemaType} schema`,
  mappings.map((mapping) => h("a", { href: to("mapping", { id: mapping.id }) }, status(mapping))),
  [time(declaredAt), ` by ${declaredBy}`],
];
