// Buttons that do something, and the questions that they ask first.

import { fill, h } from "./dom.js";
import { problem } from "./widgets.js";

/**
 * It ignores the second click of a double click, which may land on a button that the first one drew.
 * @type {(selector: `button${"" | `.${string}`}`, label: Content, onPress: () => unknown) => HTMLButtonElement}
 */
export const button = (selector, label, onPress) =>
  h(selector, { type: "button", onclick: (/** @type {MouseEvent} */ event) => event.detail < 2 && onPress() }, label);

/**
 * A button that shows in `outcome` why its work failed. Those that share one run one at a time.
 * @type {(selector: Parameters<typeof button>[0], label: string, outcome: HTMLElement, work: () => Promise<unknown>) => HTMLButtonElement}
 */
export function action(selector, label, outcome, work) {
  const element = button(selector, label, async () => {
    if (outcome.ariaBusy) return;
    outcome.ariaBusy = element.ariaBusy = "true";
    fill(outcome);
    try {
      await work();
    } catch (error) {
      fill(outcome, problem(error));
      outcome.scrollIntoView({ block: "nearest" });
    }
    outcome.ariaBusy = element.ariaBusy = null;
  });
  return element;
}

/**
 * Disables a control if there is a reason to, and gives the first as its tooltip.
 * @template {HTMLButtonElement | HTMLSelectElement} Control
 * @param {Control} control
 * @param {(string | false | undefined)[]} reasons
 */
export function unless(control, ...reasons) {
  control.title = reasons.find(Boolean) || "";
  control.disabled = control.title !== "";
  return control;
}

/**
 * Asks in a dialog, and gives the answer that was chosen, or "" for none.
 * @type {(question: string, details: Content, ...answers: string[]) => Promise<string>}
 */
export function ask(question, details, ...answers) {
  const dialog = h("dialog", { "aria-label": question });
  const cancel = button("button", "Cancel", () => dialog.close());
  const choices = answers.map((answer) => button("button.primary", answer, () => dialog.close(answer)));
  cancel.autofocus = true;
  fill(dialog, h("h2", question), h("div.details", details), h("div.actions", cancel, choices));
  document.body.append(dialog);
  dialog.showModal();
  addEventListener("hashchange", () => dialog.close(), { once: true });
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** @type {(name: string, text: string) => void} */
export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}
