// Two texts side by side, with the lines that differ marked.

import { post } from "../api.js";
import { h } from "../dom.js";

/** @type {(before: [title: string, text: string], after: [title: string, text: string]) => Promise<Content>} */
export async function textDiff([leftTitle, before], [rightTitle, after]) {
  /** @type {LineRun[]} */
  const runs = await post("/ui/api/lines", { before, after });
  const lines = h("div.text-diff", { tabindex: 0 }, runs.map(sideBySide));
  // A long text may differ only far down.
  new ResizeObserver((_, observer) => {
    if (!lines.isConnected) return;
    lines.scrollTop = (lines.querySelector("del")?.offsetTop ?? 0) - 80;
    observer.disconnect();
  }).observe(lines);
  return [
    runs.every((run) => run.same) && h("p.muted", "The texts are the same."),
    h("div.halves", h("h3", leftTitle), h("h3", rightTitle)),
    lines,
  ];
}

/** @type {(run: LineRun) => Content} */
const sideBySide = ({ same, before, after }) =>
  h("div.halves", h(same ? "div" : "del", before.join("\n")), h(same ? "div" : "ins", after.join("\n")));
