// The statistics of a data file's fields.

import { h } from "../dom.js";
import { badge, table } from "../widgets.js";

const TOP_VALUES = 3;

/** @type {(file: FileProfile) => Content} */
export const profile = ({ fields }) =>
  table(["Field", "Type", "Nulls", "Distinct", "Range", "Median", "Spread"], fields.map(row));

/** @type {(field: FieldProfile) => Content[]} */
const row = (field) => [
  [h("code", field.path), field.candidate_key && [" ", badge("key", "accent")]],
  [field.type, field.format && h("span.muted", ` ${field.format}`), Boolean(field.enum) && h("span.muted", " enum")],
  field.nulls,
  [field.approximate?.includes("distinct") && "about ", field.distinct],
  "min" in field && `${shown(field.min)} to ${shown(field.max)}`,
  "median" in field && shown(field.median),
  field.histogram ? histogram(field.histogram) : field.top?.slice(0, TOP_VALUES).map(topValue),
];

/** @type {(value: unknown) => string} */
const shown = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @type {(top: {value: unknown, count: number}) => Content} */
const topValue = ({ value, count }) => h("div.clipped", shown(value), h("span.muted", ` × ${count}`));

/** @param {HistogramBin[]} bins */
function histogram(bins) {
  const highest = Math.max(...bins.map((bin) => bin.count));
  const describe = (/** @type {HistogramBin} */ bin) => `${shown(bin.from)} to ${shown(bin.to)}: ${bin.count}`;
  const bar = (/** @type {HistogramBin} */ bin) =>
    h("span", { title: describe(bin), style: { height: `${(100 * bin.count) / highest}%` } });
  return h("div.histogram", { role: "img", "aria-label": bins.map(describe).join("; ") }, bins.map(bar));
}
