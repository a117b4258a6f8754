// The small things that every page is made of.

import { fill, h } from "./dom.js";
import { to } from "./navigation.js";

/** @type {(number: number, noun: string) => string} */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @type {(items: (string | number)[]) => string} */
export const listed = (items) => new Intl.ListFormat("en").format(items.map(String));

/** @type {(text: string, tone?: string) => Content} */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

/** @type {(title: Content, summary?: Content, ...actions: Content[]) => Content} */
export const heading = (title, summary, ...actions) =>
  h("div.heading", h("div", h("h1", title), summary && h("p.muted", summary)), h("div.actions", actions));

/** @type {(title: string | null, ...body: Content[]) => HTMLElement} */
export const card = (title, ...body) => h("section.card", { "aria-label": title }, title && h("h2", title), body);

/** @type {(title: string, ...advice: Content[]) => Content} */
export const empty = (title, ...advice) => h("div.empty", h("h2", title), advice);

/** @type {(error: unknown) => string} */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(error: unknown) => HTMLElement} */
export const problem = (error) => h("p.notice.bad", { role: "alert" }, messageOf(error));

/**
 * A place for what may be slow, so that the rest of the page does not wait for it.
 * @param {Promise<Content>} content
 */
export function later(content) {
  const element = h("div.stack", h("p.muted", "Loading…"));
  content.catch(problem).then((it) => fill(element, it));
  return element;
}

/** @type {(label: string, control: Content) => HTMLElement} */
export const labelled = (label, control) => h("label.field", h("span", label), control);

/** @type {(name: string, version?: number) => Content} */
export const subjectLink = (name, version) => h("a", { href: to("subject", { name, version }) }, name);

/**
 * The registry puts names in backticks.
 * @type {(text: string) => Content}
 */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? h("code", part) : part));

/**
 * Each cell knows its heading, which a phone shows beside it.
 * @type {(headings: string[], rows: (HTMLElement | Content[])[]) => HTMLElement}
 */
export function table(headings, rows) {
  const head = headings.map((text) => h("th", { scope: "col" }, text));
  const cells = (/** @type {Content[]} */ row) => row.map((cell) => h("td", cell));
  const body = rows.map((row) => (row instanceof Node ? row : h("tr", cells(row))));
  for (const row of body)
    [...row.children].forEach((cell, at) => cell.setAttribute("data-heading", headings[at] ?? ""));
  return h("div.scroll", h("table.listing", h("thead", h("tr", head)), h("tbody", body)));
}

/** @type {(label: string, names: string[], current: string, address: (name: string) => string) => Content} */
export const tabs = (label, names, current, address) =>
  h(
    "nav.tabs",
    { "aria-label": label },
    names.map((name) => h("a", { href: address(name), "aria-current": name === current && "page" }, name)),
  );

export const PAGE_SIZE = 100;
/** The prefix that every subject has. */
export const EVERY_CONTEXT = ":*:";

/** @type {(offset: number, hasMore: boolean, address: (offset: number) => string) => Content} */
export const pager = (offset, hasMore, address) =>
  (offset > 0 || hasMore) &&
  h(
    "nav.pager",
    { "aria-label": "Pages" },
    offset > 0 && h("a", { href: address(Math.max(0, offset - PAGE_SIZE)) }, "← Previous"),
    h("span.muted", `Page ${Math.ceil(offset / PAGE_SIZE) + 1}`),
    hasMore && h("a", { href: address(offset + PAGE_SIZE) }, "Next →"),
  );

/**
 * @param {(string | [string | number, string])[]} options Values, or pairs of a value and its label.
 * @param {string | number | undefined} chosen
 * @param {(value: string) => unknown} [onChange]
 */
export function select(options, chosen, onChange) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const element = h(
    "select",
    pairs.map(([value, label]) => h("option", { value, selected: String(value) === String(chosen) }, label)),
  );
  element.addEventListener("change", () => onChange?.(element.value));
  return element;
}

/**
 * Nothing, unless a Protobuf file has several messages.
 * @type {(label: string, messages: string[], chosen: string | undefined, onChange: (message: string) => unknown) => Content}
 */
export const messagePicker = (label, messages, chosen, onChange) =>
  messages.length > 1 && labelled(label, select(messages, chosen, onChange));

/** @type {(instant: string | number, timeStyle?: "short" | "long") => Content} */
export function time(instant, timeStyle = "short") {
  const date = new Date(instant);
  const text = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle });
  return h("time", { datetime: date.toISOString() }, text);
}
