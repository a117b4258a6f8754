// The bar that saves a mapping and decides on it. It stays in view, wherever the editor is.

import { action, ask, unless } from "../actions.js";
import { hasCode, path, post, put } from "../api.js";
import { fill, h } from "../dom.js";
import { currentAddress, redraw, to } from "../navigation.js";
import { within } from "../timing.js";
import { messageOf, problem } from "../widgets.js";
import { withoutDoubts } from "./doubts.js";
import { getMappingImpact, impactReport, whoWouldStop } from "./impact.js";

/** The mapping has changed since it was read. */
const STALE = 40960;
/** Stopping a wrong mapping must not wait long for a report on it. */
const IMPACT_SECONDS = 5;

/** @typedef {() => Promise<unknown> | void} Work It may give an element, as a notice for the page that follows. */

/**
 * @param {StoredMapping} stored
 * @param {Caller} caller
 * @param {import("./review-draft.js").UnsavedReview} unsaved
 * @param {Content} notice From the last action.
 */
export function decisionBar(stored, { refusals, separateApprover, requiresTrial, hasLlm }, unsaved, notice) {
  const route = path`/api/v1/mappings/${stored.id}`;
  const [buttons, outcome, hint] = [h("div.actions"), h("div", notice), h("p.muted")];
  const note = h("input", { "aria-label": "Note", placeholder: "Note for the history", value: unsaved.note });
  note.addEventListener("input", () => unsaved.keep({ note: note.value }));

  /** @type {(verb: string, revision?: number, lastEvent?: number) => Promise<void>} */
  async function decide(verb, revision = stored.revision, lastEvent = stored.lastEvent) {
    await post(`${route}/${verb}`, { revision, lastEvent, note: note.value });
    unsaved.keep({ note: "" });
  }

  /** @type {(stl: string) => Promise<number>} */
  async function save(stl) {
    const { revision } = await put(route, { revision: stored.revision, stl, note: note.value });
    // Whatever was typed while the request was under way is an edit of the new revision.
    const typed = unsaved.edit?.stl ?? stl;
    unsaved.keep({ note: "", edit: typed === stl ? undefined : { revision, stl: typed } });
    return revision;
  }

  /** @param {string} stl */
  async function saveAndApprove(stl) {
    const revision = await save(stl);
    // Only our own edit counts as seen, so the approval fails if a decision came in between.
    const approval = decide("approve", revision, stored.lastEvent + revision - stored.revision);
    return approval.catch((error) =>
      problem(`Your edit is saved as revision ${revision}, but it is not approved: ${messageOf(error)}`),
    );
  }

  async function askLlm() {
    const details = [
      h("p", "It is sent both schemas and the mapping's commands. Its answer becomes a revision that awaits review."),
      separateApprover && h("p", "You will be the author of that revision, so someone else must approve it."),
    ];
    if (!(await ask("Ask the LLM?", details, "Ask"))) return;
    fill(outcome, h("p.notice", { role: "status" }, "The LLM is going over the mapping…"));
    const { revision } = await post(`${route}/llm`, { revision: stored.revision });
    const changes = h("a", { href: to("revision", { id: stored.id, revision }) }, "See what it changed");
    const answer =
      revision > stored.revision ? [`The LLM wrote revision ${revision}. `, changes] : "The LLM had nothing to add.";
    return h("p.notice", { role: "status" }, answer);
  }

  async function waive() {
    const details = h("p", "The version can then be registered, and no record is converted in this direction.");
    if (await ask("Waive this mapping?", details, "Waive")) await decide("waive");
  }

  async function revoke() {
    const impact = await within(IMPACT_SECONDS, getMappingImpact(stored.id)).then(
      (it) => [whoWouldStop(it), impactReport(it)],
      (error) => problem(`What depends on it is not known: ${messageOf(error)}`),
    );
    const details = [
      h("p", "Consumers that convert records with it stop, until another revision is approved."),
      impact,
    ];
    if (await ask(`Revoke revision ${stored.approvedRevision}?`, details, "Revoke"))
      await decide("revoke", stored.approvedRevision);
  }

  /** @param {Work} work */
  async function thenRedraw(work) {
    // A failure that leaves the page out of date is shown on the page as it now is.
    const result = await work()?.catch((error) => (hasCode(error, STALE) ? problem(error) : Promise.reject(error)));
    // The reviewer may have gone on to another page meanwhile.
    if (currentAddress().page === "mapping" && currentAddress().query.id === String(stored.id)) {
      await redraw(result instanceof Node && result);
      // What a notice speaks of, such as a conflict, is at the top.
      if (result instanceof Node) scrollTo(0, 0);
    }
  }

  /** @type {(selector: Parameters<typeof action>[0], label: string, work: Work, ...reasons: (string | false | undefined)[]) => Content} */
  const choice = (selector, label, work, ...reasons) =>
    unless(
      action(selector, label, outcome, () => thenRedraw(work)),
      ...reasons,
    );

  /**
   * Save and Approve keep their places, so that no other button comes under the pointer.
   * @param {Edit} edit
   */
  function offer({ stl, isEdited, isValid, isComplete }) {
    const isOpen = stored.status === "proposed";
    const isBehind = isEdited && unsaved.edit?.revision !== stored.revision;
    const cannotSave =
      refusals.edit ??
      (isBehind ? "Choose between the two versions first." : !isValid && "The STL has not passed its check.");
    const isRewritten = withoutDoubts(stl) !== withoutDoubts(stored.stl);
    const cannotApprove = [
      refusals.approve,
      separateApprover && isRewritten && "Someone else must approve your edit.",
      !isComplete && "Every field must be supplied.",
      isRewritten
        ? requiresTrial && "Save it first, since it needs a trial."
        : stored.needsTrial && "It needs a trial first.",
    ].find(Boolean);
    const others = [
      stored.approvedRevision && choice("button.danger", "Revoke…", revoke, refusals.revoke),
      hasLlm && stored.status !== "waived" && choice("button", "Ask the LLM…", askLlm, refusals.askLlm),
      stored.status === "rejected" && choice("button", "Propose again", () => save(stl), refusals.edit),
      isOpen && choice("button.danger", "Reject", () => decide("reject"), refusals.reject),
      isOpen && choice("button", "Waive…", waive, refusals.approve),
    ];
    fill(hint, (isOpen || isEdited) && (refusals.edit ?? cannotApprove));
    fill(
      buttons,
      isEdited ? choice("button", "Discard edits", () => unsaved.keep({ edit: undefined })) : others,
      choice("button", "Save", () => save(stl), cannotSave, !isEdited && "Nothing has been edited."),
      isEdited
        ? choice("button.primary", "Save and approve", () => saveAndApprove(stl), cannotSave, cannotApprove)
        : choice(
            "button.primary",
            "Approve",
            () => decide("approve"),
            !isOpen && `It is ${stored.status}.`,
            cannotApprove,
          ),
    );
  }

  return {
    element: h("section.decisions", { "aria-label": "Decision" }, outcome, h("div.row", note, hint, buttons)),
    offer,
  };
}
