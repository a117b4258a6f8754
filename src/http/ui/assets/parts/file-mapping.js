// A mapping from a data file to a subject, which can be stored for review.

import { action, ask, unless } from "../actions.js";
import { describe, getCaller, hasCode, parseExactly, path, post, put } from "../api.js";
import { fill, h } from "../dom.js";
import { Draft } from "../drafts.js";
import { to } from "../navigation.js";
import { messagePicker, problem } from "../widgets.js";
import { workbench } from "./workbench.js";

const SHOWN_RECORDS = 3;
/** The two schemas have a mapping with another text. */
const HAS_ANOTHER = 40961;

/**
 * An edit outlasts a change of the reading options, and comes back when the same file is mapped again.
 * @param {DataFile} file
 * @param {string} subject
 * @param {string} [message]
 * @returns {Promise<HTMLElement>}
 */
export async function fileMapping(file, subject, message) {
  const target = { subject, message };
  const [schema, samples, { messages }, caller] = await Promise.all([
    file.infer("json-schema"),
    file.upload("/ui/api/sample").then(parseExactly),
    describe(target),
    getCaller({ subject }),
  ]);
  const source = { schemaType: "JSON", schema };
  /** @type {Draft<string>} */
  const draft = new Draft(JSON.stringify(["file", file.name, subject, message ?? messages[0]]));
  const [element, outcome] = [h("section", { "aria-label": "Mapping" }), h("div")];
  let text = "";

  const save = action("button.primary", "Save for review", outcome, async () => {
    const ends = { subject, source, target };
    const { id } = await post("/api/v1/mappings", { ...ends, stl: text }).catch(async (error) => {
      if (!hasCode(error, HAS_ANOTHER)) throw error;
      const stored = await post("/api/v1/mappings", ends);
      const details = h("p", `These schemas already have mapping ${stored.id}. Its earlier revisions are kept.`);
      if (!(await ask("Save as a new revision?", details, "Save"))) return {};
      return put(path`/api/v1/mappings/${stored.id}`, { revision: stored.revision, stl: text });
    });
    if (!id) return;
    draft.write(undefined);
    location.assign(to("mapping", { id }));
  });

  const bench = await workbench({
    name: `${file.stem}-to-${subject}`,
    source: { label: file.name, reference: source },
    target: { label: subject, reference: target },
    report: await post("/api/v1/map", { source: { ...source, samples }, target }),
    stl: draft.read(),
    records: samples.slice(0, SHOWN_RECORDS),
    onEdit: (stl) => draft.write(stl),
    onCheck({ stl, isValid }) {
      text = stl;
      unless(save, caller.refusals.register, !isValid && "The STL has not passed its check.");
    },
  });

  /** @type {(message: string | undefined) => Promise<void>} */
  const startAgain = async (message) => element.replaceWith(await fileMapping(file, subject, message));
  const discard = action("button", "Discard edits", outcome, () => {
    draft.write(undefined);
    return startAgain(message);
  });
  const picker = messagePicker("Message", messages, message, (other) =>
    startAgain(other).catch((error) => fill(outcome, problem(error))),
  );
  element.dataset.message = message ?? "";
  fill(
    element,
    picker && h("div.heading", picker),
    bench,
    h("div.decisions", outcome, h("div.actions", discard, save)),
  );
  return element;
}
