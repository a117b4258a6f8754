import { trail } from "../parts/trail.js";
import { heading } from "../widgets.js";

/** @type {Page} */
export default async function audit() {
  return [heading("Audit trail", "Every write, newest first"), await trail({})];
}
