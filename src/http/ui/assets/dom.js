// Builds the page from nodes, never from markup, so that users' text stays text.

const SVG_TAGS = new Set(["svg", "path", "rect"]);

/**
 * `h("a.brand", {href}, ...children)`, where the attributes may be left out.
 * @template {string} Selector
 * @param {Selector} selector
 * @param {Attributes | Content} [first]
 * @param {Content[]} rest
 * @returns {ElementOf<Selector>}
 */
export function h(selector, first, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(isAttributes(first) ? first : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === "style") Object.assign(element.style, value);
    else if (isShown(value)) element.setAttribute(name, value === true ? "" : String(value));
  }
  fill(element, !isAttributes(first) && first, rest);
  return /** @type {ElementOf<Selector>} */ (element);
}

/** @type {(element: Element, ...children: Content[]) => void} */
export const fill = (element, ...children) => element.replaceChildren(...nodes(children));

/** @type {(content: Content) => (Node | string)[]} */
function nodes(content) {
  if (Array.isArray(content)) return content.flatMap(nodes);
  if (content instanceof Node) return [content];
  return isShown(content) ? [String(content)] : [];
}

/** @type {(value: unknown) => boolean} */
const isShown = (value) => value !== false && value !== null && value !== undefined;

/**
 * @param {Attributes | Content} value
 * @returns {value is Attributes}
 */
const isAttributes = (value) => value?.constructor === Object;

/**
 * An element that index.html has.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 */
export const find = (tag, id) => /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(`${tag}#${id}`));
