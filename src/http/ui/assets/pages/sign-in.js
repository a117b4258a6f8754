import { fill, h } from "../dom.js";
import { signIn } from "../session.js";
import { empty, labelled, problem } from "../widgets.js";

export default function signInForm() {
  const secret = h("input", {
    type: "password",
    autocomplete: "current-password",
    required: true,
    pattern: "\\s*[!-~]+\\s*",
  });
  const outcome = h("div");

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    signIn(secret.value.trim()).catch((error) => fill(outcome, problem(error)));
  }

  return empty(
    "Sign in",
    h("p", "The secret is kept until you sign out or close this tab."),
    h("form.row", { onsubmit }, labelled("API key or token", secret), h("button.primary", "Sign in")),
    outcome,
  );
}
