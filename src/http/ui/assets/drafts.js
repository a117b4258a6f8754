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
    // A reload finds this tab's own first, whatever another tab has stored since.
    this.storages = [sessionStorage, storage];
  }

  /** @returns {T | undefined} */
  read() {
    if (!written.has(this.key)) {
      const stored = this.storages.map((it) => it.getItem(this.key)).find(Boolean);
      written.set(this.key, stored ? JSON.parse(stored) : undefined);
    }
    return /** @type {T | undefined} */ (written.get(this.key));
  }

  /** @param {T | undefined} value */
  write(value) {
    // Having nothing to keep is no reason to remove what another tab has stored since.
    if (value === undefined && this.read() === undefined) return;
    written.set(this.key, value);
    unstored.delete(this.key);
    try {
      for (const storage of this.storages) {
        if (value === undefined) storage.removeItem(this.key);
        else storage.setItem(this.key, JSON.stringify(value));
      }
    } catch {
      unstored.add(this.key);
    }
  }
}
