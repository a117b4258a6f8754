// The options that settle how a data file is read.

import { h } from "../dom.js";
import { labelled, select } from "../widgets.js";

/**
 * Each by the name of its flag. One with a `separator` is given once for each part of its text.
 * @type {Record<string, {label: string, choices?: [string, string][], example?: string, separator?: RegExp}>}
 */
const OPTIONS = {
  "date-order": {
    label: "Date order",
    choices: [
      ["dmy", "dmy: day first"],
      ["mdy", "mdy: month first"],
      ["ymd", "ymd: year first"],
    ],
  },
  "decimal-mark": {
    label: "Decimal mark",
    choices: [
      [".", "Point"],
      [",", "Comma"],
    ],
  },
  century: { label: "First year", example: "1950" },
  encoding: { label: "Encoding", example: "UTF-8" },
  delimiter: { label: "Separator" },
  quote: { label: "Quote" },
  escape: { label: "Escape", example: "None" },
  "skip-lines": { label: "Lines to skip" },
  "header-rows": { label: "Header rows" },
  "footer-rows": { label: "Footer rows" },
  sheet: { label: "Sheet", example: "The first" },
  "records-at": { label: "Records at", example: "data.items" },
  columns: { label: "Columns", example: "All" },
  "column-names": { label: "Column names", example: "id,name" },
  "column-type": { label: "Column types", example: "zip=string", separator: /(?<==\w+),\s*/ },
  nulls: { label: "Null values", example: "N/A,none" },
};

/** @param {() => void} onChange */
export function readingOptions(onChange) {
  const controls = Object.entries(OPTIONS).map(([name, { label, choices, example = "Detect" }]) => {
    const control = choices ? select([["", "Detect"], ...choices], "") : h("input", { size: 8, placeholder: example });
    return labelled(label, Object.assign(control, { name }));
  });
  const form = h("form.row", { onchange, onsubmit: (/** @type {Event} */ event) => event.preventDefault() }, controls);
  const chosen = () =>
    [...new FormData(form)].flatMap(([name, text]) => {
      const { separator } = OPTIONS[name];
      return (separator ? String(text).split(separator) : [String(text)]).filter(Boolean).map((value) => [name, value]);
    });
  let applied = JSON.stringify(chosen());

  // A text box reports its change only as it is left, and reading the file again would swallow that click.
  function onchange() {
    if (applied === JSON.stringify(chosen())) return;
    applied = JSON.stringify(chosen());
    onChange();
  }

  return { element: form, chosen };
}

const FLAG = `--(${Object.keys(OPTIONS).join("|")})`;

/**
 * The registry's messages name the flags of the command line, and here those are controls.
 * @param {string} message
 */
export function withLabels(message) {
  const label = (/** @type {string} */ name) => `“${OPTIONS[name].label}”`;
  return message
    .replace(new RegExp(`${FLAG} (\\S+) or --\\1 `, "g"), "--$1 $2 or ")
    .replace(
      new RegExp(`pass (?:its )?${FLAG}( ?)`, "g"),
      (_, name, hasValue) => `set ${label(name)}${hasValue && " to "}`,
    )
    .replace(new RegExp(`${FLAG} (?=[\\d"'])`, "g"), (_, name) => `setting ${label(name)} to `)
    .replace(new RegExp(`'${FLAG} <[^>]*>'|${FLAG}`, "g"), (_, quoted, bare) => label(quoted ?? bare));
}
