// A mapping to read, change and try: the diagram, the chosen field, the STL and some records.

import { button, download } from "../actions.js";
import { describe, post } from "../api.js";
import { fill, h } from "../dom.js";
import { debounced, latestOnly } from "../timing.js";
import { card, problem } from "../widgets.js";
import { diagram } from "./diagram.js";
import { withDoubt } from "./doubts.js";
import { editor } from "./editor.js";
import { inspector } from "./inspector.js";
import { preview } from "./preview.js";
import { reasons } from "./reasons.js";
import { isAtOrWithin } from "./tree.js";

/**
 * It stores nothing in the registry.
 * @param {object} options
 * @param {string} options.name For the file that the STL is downloaded as.
 * @param {Side} options.source
 * @param {Side} options.target
 * @param {MappingReport} options.report
 * @param {string} [options.stl] An edit of the report's text, to start with.
 * @param {unknown[]} [options.records]
 * @param {boolean} [options.explains] Whether to say why the two schemas need a review.
 * @param {(stl: string | undefined) => void} options.onEdit With nothing, if the text is the report's.
 * @param {(edit: Edit) => void} [options.onCheck]
 * @returns {Promise<Content>}
 */
export async function workbench({
  name,
  source,
  target,
  report,
  stl = report.stl,
  records = [],
  explains = false,
  onEdit,
  onCheck,
}) {
  const schemas = { source: source.reference, target: target.reference };
  /** @type {[Description, Description, Finding[]]} */
  const [from, into, findings] = await Promise.all([
    describe(schemas.source),
    describe(schemas.target),
    post("/ui/api/findings", schemas),
  ]);
  const [before, after] = [from, into].map(({ fields }) => new Map(fields.map((field) => [field.path, field])));
  const [original, latest] = [report, latestOnly()];
  const [notices, checkFailure] = [h("div"), h("div")];
  const details = h("aside.card.inspector", { "aria-label": "The chosen field" });
  const text = editor(stl, edited);
  const trial = preview(name, schemas, records.length > 0 ? records : from.records);
  const drawing = diagram({ ...from, label: source.label }, { ...into, label: target.label }, isChanged, inspect);
  const checkSoon = debounced(revise);

  /** @type {(field: FieldReport) => Finding[]} */
  const findingsOf = ({ to }) => findings.filter(({ path }) => isAtOrWithin(path, to) || isAtOrWithin(to, path));

  /**
   * A field that is only copied may still mean something else, or hold fewer values.
   * @param {FieldReport} field
   */
  function isChanged(field) {
    const isDeclaredAlike = JSON.stringify(before.get(field.to)) === JSON.stringify(after.get(field.to));
    return !isDeclaredAlike || findingsOf(field).length > 0 || !field.stl.every((line) => line.startsWith("COPY "));
  }

  /** @param {FieldReport | undefined} field */
  function inspect(field) {
    if (!field) return fill(details, h("p.muted", "No field to show."));
    /** @type {import("./inspector.js").FieldEdits} */
    const edits = {
      choose: (alternative) => text.value() === report.stl && revise({ to: field.to, alternative }).then(drawing.focus),
      settle(doubt, isSettled) {
        replace(withDoubt(text.value(), field, doubt, isSettled));
        revise().then(drawing.focus);
      },
    };
    fill(
      details,
      inspector(field, after.get(field.to), findingsOf(field), text.value() === report.stl ? edits : undefined),
    );
  }

  /** @param {boolean} isValid */
  function announce(isValid) {
    const stl = text.value();
    onCheck?.({ stl, isEdited: stl !== original.stl, isValid, isComplete: report.verdict === "complete" });
  }

  /** The end of a check never calls this, since the edit may have been saved or discarded by then. */
  function passOn() {
    onEdit(text.value() === original.stl ? undefined : text.value());
    announce(false);
  }

  /** @param {string} stl */
  function replace(stl) {
    text.replace(stl);
    passOn();
  }

  function edited() {
    latest(Promise.resolve());
    passOn();
    checkSoon();
  }

  /**
   * Checks the text, after putting one of a field's alternatives in it if there is a `choice`.
   * @param {{to: string, alternative: number}} [choice]
   */
  async function revise(choice) {
    try {
      const answer = await latest(post("/ui/api/revise", { ...schemas, stl: text.value(), earlier: report, choice }));
      if (choice) replace(answer.stl);
      // Its own text is canonical, and the editor's is as it was typed.
      if (answer.report) report = { ...answer.report, stl: answer.stl };
      show(answer.mistakes);
    } catch (error) {
      fill(checkFailure, problem(error));
    }
  }

  /** @param {Mistake[]} mistakes */
  function show(mistakes) {
    const isValid = mistakes.length === 0;
    const warnings = new Set([...original.warnings, ...report.warnings]);
    fill(checkFailure);
    fill(
      notices,
      report.verdict === "mismatch" && h("p.notice.bad", "These schemas do not seem to describe the same thing."),
      [...warnings].map((warning) => h("p.notice.doubt", warning)),
    );
    text.mark(mistakes);
    drawing.show(report.fields, isValid);
    trial.run(isValid && report.verdict !== "mismatch" ? report : undefined);
    announce(isValid);
  }

  passOn();
  if (stl === report.stl) show([]);
  else await revise();
  const save = button("button", "Download", () => download(`${name}.stl`, text.value()));
  return [
    explains && reasons(findings),
    notices,
    h("div.with-inspector", drawing.element, details),
    h(
      "div.pair",
      card(null, h("div.row.spread", h("h2", "STL"), save), text.element, checkFailure),
      card("Records", trial.element),
    ),
  ];
}
