// Keeps what has been typed and not saved, so that leaving or reloading the page loses nothing.

import { callerName } from "./session.js";

/**
 * This tab's own, which another tab cannot overwrite.
 * @type {Map<string, unknown>}
 */
const written = new Map();
/**
 * The drafts that the browser had no room for.
 * @type {Set<string>}
 */
const unstored = new Set();

addEventListener("beforeunload", (event) => unstored.size > 0 && event.preventDefault());

/** @template T */
export class Draft {
  /**
   * @param {string} name
   * @param {Storage} storage Records may be real ones, so they go in `sessionStorage`.
   */
  constructor(name, storage = localStorage) {
    this.key = JSON.stringify(["draft", callerName(), name]);
    this.storage = storage;
  }

  /** @returns {T | undefined} */
  read() {
    if (!written.has(this.key))
      written.set(this.key, JSON.parse(this.storage.getItem(this.key) ?? "null") ?? undefined);
    return /** @type {T | undefined} */ (written.get(this.key));
  }

  /** @param {T | undefined} value */
  write(value) {
    // Having nothing to keep is no reason to remove what another tab has stored since.
    if (value === undefined && this.read() === undefined) return;
    written.set(this.key, value);
    unstored.delete(this.key);
    try {
      if (value === undefined) this.storage.removeItem(this.key);
      else this.storage.setItem(this.key, JSON.stringify(value));
    } catch {
      unstored.add(this.key);
    }
  }
}
