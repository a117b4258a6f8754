// The rows and lines of the diagram.

import { h } from "../dom.js";

export const ROW_HEIGHT = 32;

/** @type {(field: Candidate) => boolean} */
export const isMissing = (field) => field.stl.some((line) => line.startsWith("MISSING "));

/** @type {(field: FieldReport) => string} */
export const tone = (field) => (isMissing(field) ? "bad" : field.review ? "doubt" : "good");

/** @type {(field: Candidate) => string} */
export const percent = ({ confidence }) => `${Math.round(confidence * 100)}%`;

/** @type {(node: FieldNode, row: number, isUnread: boolean) => Content} */
export const sourceRow = (node, row, isUnread) =>
  h(
    node.children.length > 0 ? "div.node.group" : "div.node",
    { ...placed(node, row), "data-from": node.path },
    label(node),
    isUnread && h("span.standing", "dropped"),
  );

/** @type {(node: FieldNode, row: number, field: FieldReport | undefined, select: (field: FieldReport) => void) => Content} */
export function targetRow(node, row, field, select) {
  if (!field) return h("div.node.group", placed(node, row), label(node));
  const attributes = {
    ...placed(node, row),
    type: "button",
    "data-to": field.to,
    onfocus: () => select(field),
    onclick: () => select(field),
  };
  return h(`button.node.${tone(field)}`, attributes, label(node), h("span.standing", standing(field)));
}

/** @type {(sourceRow: number, targetRow: number, field: FieldReport) => Content} */
export function line(sourceRow, targetRow, field) {
  const [from, until] = [sourceRow, targetRow].map((row) => (row + 0.5) * ROW_HEIGHT - 2);
  return h(`path.${tone(field)}`, { d: `M0 ${from}C50 ${from} 50 ${until} 100 ${until}`, "data-to": field.to });
}

/** @param {FieldReport} field */
function standing(field) {
  if (isMissing(field)) return "missing";
  if (field.from.length === 0) return field.review ? "no source?" : "no source";
  return `${field.review ? "check · " : ""}${percent(field)}`;
}

/** @type {(node: FieldNode, row: number) => Attributes} */
const placed = (node, row) => ({
  title: node.path,
  style: { top: `${row * ROW_HEIGHT}px`, paddingLeft: `${10 + node.depth * 16}px` },
});

/** @type {(node: FieldNode) => Content} */
const label = (node) => [h("code", node.name), h("span.type", node.type)];
