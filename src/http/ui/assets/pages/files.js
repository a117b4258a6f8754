// From a data file to its profile, and on to a subject.

import { parseExactly, send } from "../api.js";
import { fill, h } from "../dom.js";
import { fileMapping } from "../parts/file-mapping.js";
import { schemaCard } from "../parts/file-schema.js";
import { profile } from "../parts/profile.js";
import { readingOptions, withLabels } from "../parts/reading.js";
import { latestOnly } from "../timing.js";
import { card, count, heading, messageOf, problem } from "../widgets.js";

/**
 * It is built once, so that the file and all that was chosen are still there after a look at another page.
 * @type {Content}
 */
let page;

/** @type {Page} */
export default async function files() {
  return (page ??= build());
}

function build() {
  const [result, mapping, latest] = [h("div"), h("div"), latestOnly()];
  const picker = h("input", { type: "file", onchange: open });
  const options = readingOptions(read);
  const schema = schemaCard(async (file, subject) => {
    fill(mapping, await fileMapping(file, subject));
    mappedTo = subject;
    mapping.scrollIntoView();
  });
  let mappedTo = "";

  function open() {
    mappedTo = "";
    read();
  }

  async function read() {
    const chosen = picker.files?.[0];
    if (!chosen) return;
    const file = dataFile(chosen, options.chosen());
    const message = mapping.querySelector("section")?.dataset.message || undefined;
    fill(result, h("p.notice", `Reading ${file.name}…`));
    fill(mapping);
    try {
      /** @type {FileProfile} */
      const found = parseExactly(await latest(file.upload("/api/v1/infer")));
      await latest(schema.show(file));
      const warnings = found.warnings?.map((warning) => h("p.notice.doubt", withLabels(warning)));
      fill(
        result,
        warnings,
        card(`${file.name}: ${count(found.rows, "row")}`, h("div.capped", profile(found))),
        schema.element,
      );
      if (mappedTo) fill(mapping, await latest(fileMapping(file, mappedTo, message).catch(problem)));
    } catch (error) {
      fill(result, problem(error));
    }
    result.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** @param {DragEvent} event */
  function ondrop(event) {
    event.preventDefault();
    picker.files = event.dataTransfer?.files ?? null;
    open();
  }

  const invitation = [
    h("span.strong", "Drop a file here, or choose one"),
    h("span.muted", "CSV, TSV, JSON, JSON Lines, Avro, Parquet or a workbook, compressed or not"),
  ];
  return [
    heading("Files", "See what a data file holds. The file is read by the registry and not kept."),
    card(
      null,
      h(
        "label.drop",
        { ondrop, ondragover: (/** @type {Event} */ event) => event.preventDefault() },
        invitation,
        picker,
      ),
      options.element,
    ),
    result,
    mapping,
  ];
}

/** @type {(file: File, options: string[][]) => DataFile} */
function dataFile(file, options) {
  const stem = file.name.replace(/\..*/, "").trim() || "record";
  /** @type {DataFile["upload"]} */
  const upload = (route, more = {}) =>
    send("POST", `${route}?${new URLSearchParams([...options, ...Object.entries(more)])}`, file).catch((error) =>
      Promise.reject(new Error(withLabels(messageOf(error)))),
    );
  return { name: file.name, stem, upload, infer: (output) => upload("/api/v1/infer", { output, name: stem }) };
}
