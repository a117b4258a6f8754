// Where the registry sends word of what happens. It is for administrators.

import { action, ask } from "../actions.js";
import { get, path, post, send } from "../api.js";
import { fill, h } from "../dom.js";
import { redraw, to } from "../navigation.js";
import { webhookForm } from "../parts/webhook-form.js";
import { badge, card, count, heading, problem, table, time } from "../widgets.js";

const TONES = { working: "good", failing: "bad", gone: "doubt" };

/** @type {Page} */
export default async function webhooks({ edit }, notice) {
  /** @type {Webhook[]} */
  const found = await get("/api/v1/webhooks");
  const outcome = h("div");
  const rows = found.map((it) => [
    [h("div.strong", it.name), h("div.muted", `${it.origin} · ${it.format}`)],
    [it.events.join(", ") || "All", it.subjectPrefix && h("div.muted", `of the subjects ${it.subjectPrefix}…`)],
    state(it),
    h("div.row.controls", controls(it, outcome)),
  ]);
  return [
    heading("Webhooks", "Tell a chat or a program when a version is held, decided on, registered or deprecated"),
    notice,
    outcome,
    rows.length > 0 && card(null, table(["Webhook", "Events", "State", ""], rows)),
    webhookForm(
      found,
      found.find((it) => it.name === edit),
    ),
  ];
}

/** @type {(webhook: Webhook) => Content} */
const state = ({ state, failures, lastError, nextAttemptAt }) => [
  badge(state, TONES[state]),
  state !== "working" && h("div.muted", lastError),
  nextAttemptAt && h("div.muted", `After ${count(failures, "failure")}, the next attempt is at `, time(nextAttemptAt)),
];

/** @type {(webhook: Webhook, outcome: HTMLElement) => Content} */
function controls({ name, state }, outcome) {
  const route = path`/api/v1/webhooks/${name}`;

  async function test() {
    const { error } = await post(`${route}/test`, {});
    fill(
      outcome,
      error
        ? problem(`The test of ${name} failed: ${error}`)
        : h("p.notice.good", { role: "status" }, `The test of ${name} was delivered.`),
    );
  }

  async function remove() {
    if (!(await ask(`Remove ${name}?`, "The events that it has not been sent are lost to it.", "Remove"))) return;
    await send("DELETE", route);
    await redraw();
  }

  return [
    h("a", { href: to("webhooks", { edit: name }) }, "Edit"),
    action("button", "Test", outcome, test),
    state !== "working" && action("button", "Resume", outcome, () => post(`${route}/resume`, {}).then(() => redraw())),
    action("button.danger", "Remove…", outcome, remove),
  ];
}
