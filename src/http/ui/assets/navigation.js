// Addresses within the page.

/**
 * Parameters go in the query, where any text is safe.
 * @param {string} page
 * @param {Record<string, string | number | undefined>} parameters
 */
export function to(page, parameters = {}) {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return `#/${page}${given.length > 0 ? `?${new URLSearchParams(given)}` : ""}`;
}

export function currentAddress() {
  const [page, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { page, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** @type {(notice?: Content) => Promise<void>} */
let draw = async () => {};

/** @param {typeof draw} drawPage */
export function drawWith(drawPage) {
  draw = drawPage;
  addEventListener("hashchange", () => draw().then(() => scrollTo(0, 0)));
  draw();
}

/**
 * Draws the page again, after what it shows has been changed.
 * @type {typeof draw}
 */
export const redraw = (notice) => draw(notice);
