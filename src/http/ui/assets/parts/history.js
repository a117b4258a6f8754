// What has been done with a mapping.

import { h } from "../dom.js";
import { to } from "../navigation.js";
import { card, table, time } from "../widgets.js";

/** @param {StoredMapping} mapping */
export function history({ id, history }) {
  const rows = history
    .toReversed()
    .map((event) => [
      time(event.at),
      event.by,
      actionName(event),
      h("a", { href: to("revision", { id, revision: event.revision }) }, `Revision ${event.revision}`),
      event.note,
    ]);
  return card("History", table(["When", "Who", "What", "Revision", "Note"], rows));
}

/** @param {MappingEvent} event */
function actionName({ action, waiver }) {
  if (!waiver) return action.replace("_", "-");
  return ["approve", "waive"].includes(action) ? "waive" : `${action} waiver`;
}
