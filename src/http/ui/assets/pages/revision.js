// Any revision of a mapping, beside any other.

import { action, ask } from "../actions.js";
import { getMapping } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { history } from "../parts/history.js";
import { mappingTitle, status } from "../parts/mappings.js";
import { UnsavedReview } from "../parts/review-draft.js";
import { textDiff } from "../parts/text-diff.js";
import { trials } from "../parts/trials.js";
import { card, heading, labelled, select } from "../widgets.js";

/** @type {Page} */
export default async function revision({ id, revision, against = String(Math.max(1, Number(revision) - 1)) }) {
  const [shown, other, latest] = await Promise.all([getMapping(id, revision), getMapping(id, against), getMapping(id)]);
  const outcome = h("div");

  async function restore() {
    const unsaved = new UnsavedReview(latest);
    if (
      unsaved.edit &&
      !(await ask("Replace your unsaved edit?", "This mapping has an edit of yours that is not saved.", "Replace"))
    )
      return;
    unsaved.keep({ edit: { revision: latest.revision, stl: shown.stl } });
    location.assign(to("mapping", { id }));
  }

  /** @type {[number, string][]} */
  const numbers = [...new Set(latest.history.map((event) => event.revision))].map((number) => [
    number,
    `Revision ${number}`,
  ]);
  /** @type {(label: string, key: string, chosen: string) => Content} */
  const picker = (label, key, chosen) =>
    labelled(
      label,
      select(numbers, chosen, (value) => location.assign(to("revision", { id, revision, against, [key]: value }))),
    );

  return [
    heading(
      mappingTitle(shown),
      [
        status(shown),
        ` Mapping ${id}, revision ${revision} of ${latest.revision} · `,
        h("a", { href: to("mapping", { id }) }, "Back to the review"),
      ],
      shown.revision !== latest.revision && action("button", "Edit from this revision", outcome, restore),
    ),
    outcome,
    card(
      null,
      h("div.row", picker("Compare with", "against", against), picker("Show", "revision", revision)),
      revision === against
        ? h("pre", { tabindex: 0 }, shown.stl)
        : await textDiff([`Revision ${against}`, other.stl], [`Revision ${revision}`, shown.stl]),
    ),
    shown.trials.length > 0 && trials(shown),
    history(latest),
  ];
}
