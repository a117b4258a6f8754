// One stored mapping, and the decision on it.

import { get, getCaller, getMapping } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { decisionBar } from "../parts/decisions.js";
import { history } from "../parts/history.js";
import { getMappingImpact, impactReport } from "../parts/impact.js";
import { direction, endName, mappingTitle, status } from "../parts/mappings.js";
import { UnsavedReview, conflict } from "../parts/review-draft.js";
import { trials } from "../parts/trials.js";
import { workbench } from "../parts/workbench.js";
import { card, heading, later, time } from "../widgets.js";

/** @type {Page} */
export default async function mapping({ id }, notice) {
  const [stored, caller] = await Promise.all([getMapping(id), getCaller({ mapping: id })]);
  const { subject, revision, approvedRevision } = stored;
  const unsaved = new UnsavedReview(stored);
  const bar = decisionBar(stored, caller, unsaved, notice);
  const editedRevision = unsaved.edit && unsaved.edit.stl !== stored.stl ? unsaved.edit.revision : revision;

  /** @type {(end: MappingEnd) => Side} */
  const side = (end) => ({
    label: endName(end),
    reference: { subject, fingerprint: end.fingerprint, message: end.message },
  });

  const against = approvedRevision === revision ? undefined : approvedRevision;
  const changes = revision > 1 && [" · ", h("a", { href: to("revision", { id, revision, against }) }, "What changed")];
  const [next, bothTexts, bench] = await Promise.all([
    stored.status !== "proposed" && nextInQueue(stored),
    conflict(stored, unsaved),
    workbench({
      name: `mapping-${id}`,
      source: side(stored.source),
      target: side(stored.target),
      report: stored,
      stl: unsaved.edit?.stl,
      records: stored.examples.map((example) => example.input),
      explains: true,
      onEdit: (stl) => unsaved.keep({ edit: stl === undefined ? undefined : { revision: editedRevision, stl } }),
      onCheck: bar.offer,
    }),
  ]);
  const trialsComeFirst = stored.needsTrial || stored.trials.length > 0;
  return [
    heading(mappingTitle(stored), [
      status(stored),
      ` Mapping ${id}, revision ${revision}, `,
      time(stored.updatedAt),
      ` by ${stored.updatedBy}`,
      changes,
    ]),
    next,
    bothTexts,
    trialsComeFirst && trials(stored),
    bench,
    !trialsComeFirst && stored.status === "proposed" && trials(stored),
    card("Impact", later(getMappingImpact(stored.id).then(impactReport))),
    history(stored),
    bar.element,
  ];
}

/** @param {MappingSummary} decided */
async function nextInQueue(decided) {
  /** @type {MappingSummary[]} */
  const queue = await get("/api/v1/mappings?status=proposed");
  const next = queue.find((other) => other.subject === decided.subject) ?? queue.at(-1);
  return (
    next &&
    h(
      "p.notice",
      "Next in the queue: ",
      h("a", { href: to("mapping", { id: next.id }) }, `${next.subject}, ${direction(next)}`),
    )
  );
}
