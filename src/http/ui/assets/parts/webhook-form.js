// Adds a webhook, or replaces all that is set on one.

import { action } from "../actions.js";
import { path, put } from "../api.js";
import { h } from "../dom.js";
import { redraw, to } from "../navigation.js";
import { card, labelled, select } from "../widgets.js";

const EVENTS = [
  ...["held", "registered", "deprecated", "undeprecated"].map((it) => `version.${it}`),
  ...["proposed", "approved", "rejected", "revoked", "waived"].map((it) => `mapping.${it}`),
];

/** @type {(all: Webhook[], edited: Webhook | undefined) => Content} */
export function webhookForm(all, edited) {
  const name = h("input", { required: true, readonly: Boolean(edited), value: edited?.name });
  const placeholder = edited ? `${edited.origin}/… again, as it is never shown` : "https://";
  const url = h("input", { type: "url", size: 48, required: true, autocomplete: "off", placeholder });
  const format = select(
    [
      ["standard", "Signed JSON"],
      ["slack", "Slack"],
    ],
    edited?.format,
  );
  const prefix = h("input", { placeholder: "All subjects", value: edited?.subjectPrefix });
  const events = EVENTS.map((value) =>
    h("input", { type: "checkbox", value, checked: edited?.events.includes(value) }),
  );
  const rotate = h("input", { type: "checkbox" });
  const outcome = h("div");

  async function save() {
    if (!name.reportValidity() || !url.reportValidity()) return;
    const chosen = name.value.trim();
    if (!edited && all.some((it) => it.name === chosen)) throw new Error(`There is a webhook named ${chosen} already.`);
    /** @type {Webhook} */
    const saved = await put(path`/api/v1/webhooks/${chosen}`, {
      url: url.value,
      format: format.value,
      events: events.filter((it) => it.checked).map((it) => it.value),
      subjectPrefix: prefix.value.trim() || undefined,
      registryUrl: edited?.registryUrl ?? location.origin,
      rotateSecret: rotate.checked,
    });
    // A change of address would draw the page a second time, without the secret.
    history.replaceState(null, "", to("webhooks"));
    await redraw(savedNotice(saved));
    scrollTo(0, 0);
  }

  return card(
    edited ? `Edit ${edited.name}` : "Add a webhook",
    h(
      "div.row",
      labelled("Name", name),
      labelled("URL", url),
      labelled("Format", format),
      labelled("Subjects that start with", prefix),
    ),
    h("h3", "Events. With none ticked, it gets all."),
    h(
      "div.row",
      events.map((box) => h("label.tick", box, box.value)),
    ),
    edited && h("label.tick", rotate, "Make a new signing secret. The old one signs too for a day."),
    h("div.row", action("button.primary", edited ? "Save" : "Add", outcome, save)),
    outcome,
  );
}

/** @type {(saved: Webhook) => Content} */
const savedNotice = ({ name, secret }) =>
  h(
    "p.notice.good",
    { role: "status" },
    `${name} is saved.`,
    secret && [" Its signing secret is shown only now: ", h("code", secret)],
  );
