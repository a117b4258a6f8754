// The unsaved edit and note of one mapping, and what happens when someone else saves first.

import { action } from "../actions.js";
import { h } from "../dom.js";
import { Draft } from "../drafts.js";
import { redraw } from "../navigation.js";
import { card } from "../widgets.js";
import { textDiff } from "./text-diff.js";

export class UnsavedReview {
  // They are kept apart, so that a note in one tab cannot overwrite an edit in another.
  /** @type {Draft<string>} */
  #note;
  /** @type {Draft<ReviewDraft["edit"]>} */
  #edit;

  /** @param {MappingSummary} mapping */
  constructor({ id, source, target }) {
    const name = `mapping ${id} ${source.fingerprint} ${target.fingerprint}`;
    this.#note = new Draft(`note on ${name}`);
    this.#edit = new Draft(`edit of ${name}`);
  }

  get note() {
    return this.#note.read() ?? "";
  }

  get edit() {
    return this.#edit.read();
  }

  /** @param {Partial<ReviewDraft>} change */
  keep(change) {
    if ("note" in change) this.#note.write(change.note || undefined);
    if ("edit" in change) this.#edit.write(change.edit);
  }
}

/**
 * Both texts, if the edit was made to an earlier revision than the stored one.
 * @type {(stored: StoredMapping, unsaved: UnsavedReview) => Promise<Content>}
 */
export async function conflict({ revision, stl, history }, unsaved) {
  const { edit } = unsaved;
  if (!edit || edit.revision === revision || edit.stl === stl) return false;
  const outcome = h("div");
  /** @type {(edit: ReviewDraft["edit"]) => Promise<void>} */
  const goOnWith = (edit) => {
    unsaved.keep({ edit });
    return redraw();
  };
  const author = history.find((event) => event.revision === revision)?.by;
  return card(
    "Two versions",
    h(
      "p.notice.doubt",
      `${author} saved revision ${revision} while you were editing revision ${edit.revision}. Your text is in the editor below, where you can add their changes to it.`,
    ),
    await textDiff([`Theirs: revision ${revision}`, stl], ["Yours", edit.stl]),
    h(
      "div.actions",
      action("button", "Take theirs", outcome, () => goOnWith(undefined)),
      action("button", "Keep mine", outcome, () => goOnWith({ revision, stl: unsaved.edit?.stl ?? stl })),
    ),
    outcome,
  );
}
