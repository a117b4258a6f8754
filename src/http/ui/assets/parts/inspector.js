// Why a field is filled as it is, and how else it could be.

import { button } from "../actions.js";
import { h } from "../dom.js";
import { prose } from "../widgets.js";
import { isMissing, percent, tone } from "./diagram-rows.js";
import { otherEvidence, settledDoubts } from "./doubts.js";
import { highlighted } from "./editor.js";

/**
 * @typedef {object} FieldEdits
 * @property {(alternative: number) => unknown} choose
 * @property {(doubt: string, isSettled: boolean) => unknown} settle
 */

/**
 * @param {FieldReport} field
 * @param {Field | undefined} declared
 * @param {Finding[]} findings
 * @param {FieldEdits | undefined} edits There are none while the STL has mistakes.
 * @returns {Content}
 */
export function inspector(field, declared, findings, edits) {
  /** @type {(doubt: string, checked: boolean) => Content} */
  const tick = (doubt, checked) => {
    const attributes = {
      type: "checkbox",
      checked,
      disabled: !edits || isMissing(field),
      onchange: () => edits?.settle(doubt, !checked),
    };
    return h(checked ? "label.tick" : "label.tick.doubt", h("input", attributes), h("span", doubt));
  };
  /** @type {(other: Candidate, at: number) => Content} */
  const alternative = (other, at) => {
    const label = [h("span.row.spread", h("span", origin(other)), h("span.muted", percent(other))), steps(other)];
    const title = [...other.evidence, ...other.doubts].join("\n");
    return Object.assign(
      button("button.alternative", label, () => edits?.choose(at)),
      { disabled: !edits, title },
    );
  };
  const doubts = [
    ...field.doubts.map((doubt) => tick(doubt, false)),
    ...settledDoubts(field).map((doubt) => tick(doubt, true)),
  ];
  return [
    h("h2", h("code", field.to)),
    h("p.muted", declared?.type, declared?.optional && ", optional", declared?.doc && ` · ${declared.doc}`),
    h("div.row.spread", h("span", origin(field)), h("span.strong", percent(field))),
    h(`div.meter.${tone(field)}`, h("span", { style: { width: percent(field) } })),
    doubts.length > 0 && [h("h3", isMissing(field) ? "Doubts" : "Doubts: tick each that you have settled"), doubts],
    list(
      "Changed meaning",
      findings.filter((it) => it.meaning).map((it) => it.message),
    ),
    list("Evidence", otherEvidence(field)),
    h("h3", "Steps"),
    steps(field),
    field.alternatives.length > 0 && h("h3", "Alternatives"),
    field.alternatives.map(alternative),
  ];
}

/** @type {(candidate: Candidate) => Content} */
const origin = ({ from }) =>
  from.length === 0 ? "No source" : ["From ", from.map((path, at) => [at > 0 && ", ", h("code", path)])];

/** @type {(title: string, items: string[]) => Content} */
const list = (title, items) =>
  items.length > 0 && [
    h("h3", title),
    h(
      "ul",
      items.map((item) => h("li", prose(item))),
    ),
  ];

/** @type {(candidate: Candidate) => Content} */
const steps = ({ stl }) =>
  h(
    "code.steps",
    stl.map((line) => h("span", highlighted(line))),
  );
