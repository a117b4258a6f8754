// What a revision did to real records.

import { h } from "../dom.js";
import { badge, card, count, prose, table, time } from "../widgets.js";

const LOSSES = {
  dropped: "The value goes nowhere",
  rounded: "The value loses digits",
  defaulted: "A null becomes a value",
  merged: "Several values become one",
};

/** @param {StoredMapping} mapping */
export function trials({ id, revision, trials, needsTrial }) {
  const invitation = needsTrial
    ? h("p.notice.doubt", "This subject requires a trial in which records convert, before a revision is approved.")
    : h("p.muted", "This revision has not been tried on real records.");
  return card(
    "Trials",
    trials.toReversed().map((it, at) => h("details.trial", { open: at === 0 }, summary(it), findings(it))),
    (needsTrial || trials.length === 0) && [
      invitation,
      h("pre", `compound trial --proposal ${id} --revision ${revision} --attach FILE`),
    ],
  );
}

/** @param {Trial} trial */
function summary({ input, by, at, records, converted, losses, roundTrip }) {
  const lost = [...losses, ...(roundTrip?.unrestored ?? []), ...(roundTrip?.failures ?? [])];
  const lossy = new Set(lost.map((loss) => loss.path)).size;
  return h(
    "summary",
    h("span.strong", input),
    `: ${converted.toLocaleString("en")} of ${count(records, "record")} converted `,
    converted < records && [badge(`${(records - converted).toLocaleString("en")} failed`, "bad"), " "],
    lossy > 0 && badge(`losses in ${count(lossy, "field")}`, "doubt"),
    converted > 0 && lossy === 0 && badge("no losses found", "good"),
    h("span.muted", " ", time(at), ` by ${by}`),
  );
}

/** @param {Trial} trial */
function findings({ failures, losses, roundTrip, tombstones, otherSchemas }) {
  const rows = [
    ...failures.map((it) => row(it, badge("fails", "bad"), cause(it))),
    ...losses.map((it) => row(it, badge(it.kind, "doubt"), LOSSES[it.kind])),
    ...(roundTrip?.failures ?? []).map((it) => row(it, badge("fails on the way back", "doubt"), cause(it))),
    ...(roundTrip?.unrestored ?? []).map((it) =>
      row(it, badge("not restored"), "It differs after a trip there and back"),
    ),
  ];
  const notes = [
    tombstones && `${count(tombstones, "tombstone")} passed.`,
    otherSchemas && `${count(otherSchemas, "message")} of other schemas did not count.`,
    !roundTrip && "There was no way back to try.",
  ];
  return [
    rows.length > 0 && h("div.capped", table(["Field", "Records", "Outcome", "Cause"], rows)),
    h("p.muted", notes.filter(Boolean).join(" ")),
  ];
}

/** @type {(counted: FieldCount, outcome: Content, cause: Content) => Content[]} */
const row = ({ path, count }, outcome, cause) => [
  path === "$" ? "The whole record" : h("code", path),
  count.toLocaleString("en"),
  outcome,
  cause,
];

/** @type {(failure: TrialFailure) => Content} */
const cause = ({ side, reason }) => [side === "source" && h("span.muted", "In the source: "), prose(reason)];
