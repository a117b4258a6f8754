// STL in a text area, over a coloured copy of it that shows each mistake where it is.

import { fill, h } from "../dom.js";

const TOKEN = /(--.*|'[^']*'|`[^`]*`|^\s*[A-Za-z]+\b|\b(?:TO|BY|AS|TYPE|WITH|FROM|ELSE|FLAG)\b)/;
/** @type {Record<string, string>} */
const KINDS = { "-": "comment", "'": "literal", "`": "name" };

/** @type {(line: string) => Content} */
export const highlighted = (line) =>
  line.split(TOKEN).map((part, at) => (at % 2 ? h(`span.${KINDS[part[0]] ?? "keyword"}`, part) : part));

/**
 * @param {string} stl
 * @param {() => void} onEdit
 */
export function editor(stl, onEdit) {
  const [copy, list] = [h("div.copy", { "aria-hidden": "true" }), h("div", { role: "status" })];
  const area = h("textarea", { "aria-label": "STL", spellcheck: "false", wrap: "off", oninput }, stl);
  paint([]);

  function oninput() {
    paint([]);
    onEdit();
  }

  /** @param {Mistake[]} mistakes */
  function paint(mistakes) {
    const byLine = Map.groupBy(mistakes, (mistake) => mistake.line);
    /** @type {(text: string, at: number) => Content} */
    const line = (text, at) => {
      const [mistake] = byLine.get(at + 1) ?? [];
      if (!mistake) return h("div", highlighted(text));
      const characters = [...text];
      const [, word, after] =
        characters
          .slice(mistake.column - 1)
          .join("")
          .match(/^(\S*)(.*)$/s) ?? [];
      return h("div.wrong", highlighted(characters.slice(0, mistake.column - 1).join("")), h("mark", word), after);
    };
    fill(copy, area.value.split("\n").map(line));
  }

  /** @param {Mistake} mistake */
  function reveal({ line, column }) {
    const start = area.value
      .split("\n")
      .slice(0, line - 1)
      .reduce((length, text) => length + text.length + 1, 0);
    area.setSelectionRange(start + column - 1, start + column - 1);
    area.focus({ preventScroll: true });
    copy.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** @type {(mistake: Mistake) => Content} */
  const entry = (mistake) =>
    h(
      "button.notice.bad",
      { type: "button", onclick: () => reveal(mistake) },
      h("span.strong", `Line ${mistake.line}: `),
      mistake.message,
      mistake.help && `; ${mistake.help}`,
    );

  return {
    element: [h("div.editor", h("div", copy, area)), list],
    value: () => area.value,
    replace: (/** @type {string} */ text) => (area.value = text),
    /** @param {Mistake[]} mistakes */
    mark(mistakes) {
      paint(mistakes);
      area.ariaInvalid = String(mistakes.length > 0);
      fill(list, mistakes.map(entry));
    },
  };
}
