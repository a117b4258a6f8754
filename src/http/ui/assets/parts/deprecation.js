// A version that its users are asked to leave.

import { action, unless } from "../actions.js";
import { get, path, put, send } from "../api.js";
import { h } from "../dom.js";
import { redraw } from "../navigation.js";
import { labelled, listed } from "../widgets.js";

/** @type {(filter: Query) => Promise<DeprecatedVersion[]>} */
export const getDeprecations = (filter) => get(`/api/v1/deprecations?${new URLSearchParams(filter)}`);

/** @type {(deprecation: DeprecatedVersion) => string} */
export const users = ({ usedBy }) =>
  usedBy.length > 0
    ? `It is still used by ${listed(usedBy.map(({ name, kind }) => `${name} (${kind})`))}.`
    : "Nobody is known to use it.";

/** @type {(deprecation: DeprecatedVersion) => Content} */
export const deprecationNotice = (deprecation) =>
  h(
    "p.notice.doubt",
    h(
      "span.strong",
      `Version ${deprecation.version} is deprecated, and should not be used after ${deprecation.date}: `,
    ),
    `${deprecation.reason}\n${users(deprecation)}`,
  );

/** @type {(subject: SubjectView, version: number, current: Deprecation | undefined) => Content} */
export function deprecationForm({ name, caller }, version, current) {
  const route = path`/api/v1/subjects/${name}/versions/${version}/deprecation`;
  const date = h("input", { type: "date", required: true, value: current?.date });
  const reason = h("input", { size: 48, required: true, value: current?.reason });
  const outcome = h("div");

  async function save() {
    if (!date.reportValidity() || !reason.reportValidity()) return;
    await put(route, { date: date.value, reason: reason.value });
    await redraw();
  }

  const takeBack = () => send("DELETE", route).then(() => redraw());
  const buttons = [
    action("button", current ? "Change" : "Deprecate", outcome, save),
    ...(current ? [action("button", "Take it back", outcome, takeBack)] : []),
  ];
  return [
    h("h3", "A deprecation asks those who use this version to move. It refuses nothing."),
    h(
      "div.row",
      labelled("Move by", date),
      labelled("Reason", reason),
      buttons.map((it) => unless(it, caller.refusals.edit)),
    ),
    outcome,
  ];
}
