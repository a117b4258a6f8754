// Why two schemas need a reviewed mapping.

import { h } from "../dom.js";
import { prose } from "../widgets.js";

/** @param {Finding[]} findings */
export function reasons(findings) {
  const meaningFirst = findings.toSorted((one, other) => Number(other.meaning) - Number(one.meaning));
  const [first, ...rest] = Map.groupBy(meaningFirst, (finding) => finding.path).values();
  if (!first) return false;
  const headline = [h("span.strong", "Why it needs a review: "), inWords(first)];
  if (rest.length === 0) return h("p.notice.plain", headline);
  return h(
    "details.notice.plain",
    h("summary", headline, h("span.muted", ` · and ${rest.length} more`)),
    h(
      "ul",
      rest.map((it) => h("li", inWords(it))),
    ),
  );
}

/** @type {(ofOneField: Finding[]) => Content} */
const inWords = (ofOneField) => {
  const [{ back, path, meaning }] = ofOneField;
  const messages = ofOneField.map((finding) => finding.message).join("; ");
  return [back && "on the way back, ", h("code", path), meaning && " has changed its meaning", ": ", prose(messages)];
};
