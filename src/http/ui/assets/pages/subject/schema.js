// One version's fields and text.

import { describe, get, path } from "../../api.js";
import { h } from "../../dom.js";
import { to } from "../../navigation.js";
import { deprecationForm, deprecationNotice, getDeprecations } from "../../parts/deprecation.js";
import { impactReport } from "../../parts/impact.js";
import { getVersion, indented } from "../../parts/versions.js";
import { badge, card, later, messageOf, messagePicker, subjectLink, table, time } from "../../widgets.js";

/** @param {SubjectView} subject */
export default async function schema(subject) {
  const { name, versions, query } = subject;
  const latest = versions.findLast((version) => version > 0) ?? -Math.min(...versions);
  const [stored, deprecations] = await Promise.all([
    getVersion(name, query.version ?? latest),
    getDeprecations({ subject: name }),
  ]);
  const { version } = stored;
  const deprecationOf = (/** @type {number} */ number) => deprecations.find((it) => it.version === number);
  const deprecation = deprecationOf(version);

  /** @param {number} signed */
  function link(signed) {
    const number = Math.abs(signed);
    const attributes = { href: to("subject", { name, version: number }), "aria-current": number === version && "page" };
    return h(
      "a",
      attributes,
      `Version ${number}`,
      signed < 0 ? badge("deleted") : deprecationOf(number) && badge("deprecated", "doubt"),
    );
  }

  /** @type {(described: Description) => Content} */
  const fields = ({ messages, doc, fields }) => [
    messagePicker("Message", messages, query.message, (message) =>
      location.assign(to("subject", { name, version, message })),
    ),
    doc && h("p", doc),
    table(["Field", "Type", "Default", "Doc"], fields.map(row)),
  ];

  const described = describe({ subject: name, version, message: query.message });
  const references = stored.references?.map((it) => [" · uses ", subjectLink(it.subject, it.version)]);
  return h(
    "div.with-side",
    h("nav.side", { "aria-label": "Versions" }, versions.toReversed().map(link)),
    h(
      "div",
      stored.deleted &&
        h("p.notice.bad", `Version ${version} is deleted. Records that were written with it can still be read.`),
      deprecation && deprecationNotice(deprecation),
      card(
        (await described.then(
          (it) => it.name,
          () => "",
        )) || `Version ${version}`,
        h("p.muted", `${stored.schemaType} · id ${stored.id} · `, time(stored.ts), references),
        await described.then(fields, (error) => h("p", messageOf(error))),
      ),
      card("Text", h("pre", { tabindex: 0 }, indented(stored))),
      card(
        "Impact",
        later(get(path`/api/v1/subjects/${name}/versions/${version}/impact`).then(impactReport)),
        deprecationForm(subject, version, deprecation),
      ),
    ),
  );
}

/** @type {(field: Field) => Content[]} */
const row = (field) => [
  h("code", field.path),
  [field.type, field.unit && ` (${field.unit})`, field.optional && h("span.muted", ", optional")],
  "default" in field && h("code", JSON.stringify(field.default)),
  h("span.muted", field.doc),
];
