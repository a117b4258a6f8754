// Two field trees joined by lines, the doubtful fields first.

import { fill, h } from "../dom.js";
import { ROW_HEIGHT, line, sourceRow, targetRow } from "./diagram-rows.js";
import { settledDoubts } from "./doubts.js";
import { arranged, isAtOrWithin, tree } from "./tree.js";

/** Ranks a source field that nothing reads after all that are read. */
const UNREAD = 1e9;

/**
 * @param {Description & {label: string}} source
 * @param {Description & {label: string}} target
 * @param {(field: FieldReport) => boolean} isChanged
 * @param {(field: FieldReport | undefined) => void} onSelect
 */
export function diagram(source, target, isChanged, onSelect) {
  /** @type {Record<string, (field: FieldReport) => boolean>} */
  const tests = { All: () => true, Changed: isChanged, "In doubt": (field) => field.review };
  const [sources, targets] = [tree(source.fields), tree(target.fields)];
  const filters = Object.keys(tests).map((value) =>
    h("button", { type: "button", value, onclick: () => showOnly(value) }),
  );
  const search = h("input", {
    type: "search",
    "aria-label": "Filter fields",
    placeholder: "Filter fields",
    oninput: draw,
  });
  const canvas = h("div.diagram", { onkeydown });
  /** @type {FieldReport[]} */
  let fields = [];
  let [filter, chosen] = ["All", ""];

  /**
   * The row of the source that shows `path`, which may lie inside a leaf.
   * @param {string} path
   */
  const rowOf = (path) => source.fields.findLast((it) => isAtOrWithin(path, it.path))?.path ?? "";

  function draw() {
    const words = search.value.trim().toLowerCase();
    const matches = (/** @type {string} */ path) => path.toLowerCase().includes(words);
    const shown = fields.filter((field) => tests[filter](field) && [field.to, ...field.from].some(matches));
    const byPath = new Map(shown.map((field) => [field.to, field]));
    const right = arranged(targets, ({ path }) => rank(byPath.get(path)));
    const links = right.flatMap(({ path }, end) => {
      const field = byPath.get(path);
      return field?.from.map((from) => ({ from: rowOf(from), end, field })) ?? [];
    });
    const read = [...new Set(fields.flatMap((field) => field.from.map(rowOf)))];
    /** @type {(node: FieldNode) => boolean} */
    const isUnread = ({ path, children }) => children.length === 0 && !read.some((it) => isAtOrWithin(path, it));
    const firstEnd = new Map(links.toReversed().map((link) => [link.from, link.end]));
    const left = arranged(
      sources,
      (node) => firstEnd.get(node.path) ?? (isUnread(node) && matches(node.path) ? UNREAD : Infinity),
    );
    const rows = levelled(left, firstEnd);
    const rowsByPath = new Map(left.map((node, at) => [node.path, rows[at]]));
    const height = Math.max(right.length, (rows.at(-1) ?? 0) + 1) * ROW_HEIGHT;
    const lines = links.map(({ from, end, field }) => {
      const start = rowsByPath.get(from);
      return start !== undefined && line(start, end, field);
    });

    canvas.style.height = `${height}px`;
    fill(
      canvas,
      h(
        "div",
        left.map((node, at) => sourceRow(node, rows[at], isUnread(node))),
      ),
      h("svg", { viewBox: `0 0 100 ${height}`, preserveAspectRatio: "none", "aria-hidden": "true" }, lines),
      h(
        "div",
        right.map((node, row) => targetRow(node, row, byPath.get(node.path), select)),
      ),
    );
    for (const button of filters) {
      button.ariaPressed = String(button.value === filter);
      button.textContent = `${button.value} ${fields.filter(tests[button.value]).length}`;
    }
    select(byPath.get(chosen) ?? right.map((node) => byPath.get(node.path)).find(Boolean));
  }

  /** @param {FieldReport | undefined} field */
  function select(field) {
    chosen = field?.to ?? "";
    const origins = new Set(field?.from.map(rowOf));
    for (const part of canvas.querySelectorAll("[data-to], [data-from]")) {
      const from = part.getAttribute("data-from");
      const isChosen = from === null ? part.getAttribute("data-to") === chosen : origins.has(from);
      part.classList.toggle("chosen", isChosen);
      if (part instanceof HTMLButtonElement) part.tabIndex = isChosen ? 0 : -1;
    }
    onSelect(field);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const buttons = [...canvas.querySelectorAll("button")];
    const at = buttons.findIndex((button) => button === event.target);
    const next = buttons[{ ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key] ?? -1];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  /** @param {string} name */
  function showOnly(name) {
    filter = name;
    draw();
  }

  return {
    element: h(
      "section.card",
      h("div.row.filters", h("div.segments", { role: "group", "aria-label": "Show" }, filters), search),
      h(
        "div.columns",
        [source, target].map(({ label, name }) =>
          h("div.clipped", h("span.strong", label), " ", h("span.muted", name)),
        ),
      ),
      h("div.diagram-window", canvas),
    ),
    focus: () =>
      [...canvas.querySelectorAll("button")].find((button) => button.tabIndex === 0)?.focus({ preventScroll: true }),
    /**
     * @param {FieldReport[]} reported
     * @param {boolean} isCurrent If not, the STL has changed since into something that cannot be drawn.
     */
    show(reported, isCurrent) {
      fields = reported;
      canvas.classList.toggle("outdated", !isCurrent);
      draw();
    },
  };
}

/**
 * A field stays in its place when its doubts are settled.
 * @type {(field: FieldReport | undefined) => number}
 */
const rank = (field) => (field ? Number(!field.review && settledDoubts(field).length === 0) : Infinity);

/**
 * Gives each source the row that is as level with its first target as those above it allow, to keep lines short.
 * @type {(nodes: FieldNode[], firstEnd: Map<string, number>) => number[]}
 */
function levelled(nodes, firstEnd) {
  const wanted = nodes.map((node) => firstEnd.get(node.path));
  for (let at = nodes.length - 2; at >= 0; at--) {
    const below = wanted[at + 1];
    if (nodes[at].children.length > 0 && below !== undefined) wanted[at] ??= below - 1;
  }
  let row = -1;
  return wanted.map((level) => (row = Math.max(row + 1, level ?? 0)));
}
