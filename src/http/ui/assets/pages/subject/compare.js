// Any two versions, by their fields or by their text.

import { describe } from "../../api.js";
import { h } from "../../dom.js";
import { to } from "../../navigation.js";
import { changeList, fieldDiff } from "../../parts/field-diff.js";
import { textDiff } from "../../parts/text-diff.js";
import { getVersion, indented } from "../../parts/versions.js";
import { card, empty, labelled, problem, select } from "../../widgets.js";

/** @param {SubjectView} subject */
export default async function compare({ name, versions, query }) {
  const live = versions.filter((version) => version > 0);
  if (live.length < 2) return empty("Nothing to compare yet", h("p", "This subject needs a second version."));
  const { from = String(live.at(-2)), until = String(live.at(-1)), view = "fields", message = "" } = query;

  /** @type {(label: string, key: string, options: Parameters<typeof select>[0], chosen: string) => Content} */
  const picker = (label, key, options, chosen) =>
    labelled(
      label,
      select(options, chosen, (value) =>
        location.assign(to("subject", { ...query, name, tab: "compare", [key]: value })),
      ),
    );

  async function texts() {
    const [before, after] = await Promise.all([from, until].map((version) => getVersion(name, version).then(indented)));
    return textDiff([`Version ${from}`, before], [`Version ${until}`, after]);
  }

  async function fields() {
    const ends = [from, until].map((version) => ({ subject: name, version: Number(version) }));
    const messages = [...new Set((await Promise.all(ends.map(describe))).flatMap((it) => it.messages))];
    if (messages.length < 2) return fieldDiff(ends[0], ends[1]);
    const [source, target] = ends.map((end) => ({ ...end, message: message || undefined }));
    return [
      picker("Message", "message", [["", "All messages"], ...messages], message),
      await (message ? fieldDiff : changeList)(source, target).catch(problem),
    ];
  }

  /** @type {[number, string][]} */
  const numbers = live.map((version) => [version, `Version ${version}`]);
  return card(
    null,
    h(
      "div.row",
      picker("From", "from", numbers, from),
      picker("To", "until", numbers, until),
      picker(
        "View",
        "view",
        [
          ["fields", "Fields"],
          ["text", "Text"],
        ],
        view,
      ),
    ),
    await (view === "text" ? texts() : fields()).catch(problem),
  );
}
