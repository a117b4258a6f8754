import { get, path } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { mappingList } from "../parts/mappings.js";
import { PAGE_SIZE, card, empty, heading, pager, tabs } from "../widgets.js";

/** @type {Page} */
export default async function reviews({ status = "proposed", offset = "0" }) {
  // A mapping stays approved or waived, whatever becomes of a later edit.
  const filter = ["approved", "waived"].includes(status) ? "inForce" : "status";
  /** @type {MappingSummary[]} */
  const found = await get(path`/api/v1/mappings?${filter}=${status}&offset=${offset}&limit=${PAGE_SIZE + 1}`);
  const pages = pager(Number(offset), found.length > PAGE_SIZE, (offset) => to("reviews", { status, offset }));
  return [
    heading("Reviews", "A breaking version waits here until its mappings are approved"),
    tabs("Status", ["proposed", "approved", "rejected", "waived"], status, (status) => to("reviews", { status })),
    found.length > 0 || pages ? card(null, mappingList(found.slice(0, PAGE_SIZE)), pages) : none(status),
  ];
}

/** @type {(status: string) => Content} */
const none = (status) =>
  status === "proposed"
    ? empty(
        "Nothing awaits review",
        h(
          "p",
          "Proposals arrive when a producer registers a breaking version of a subject whose evolution is mapped, or from:",
        ),
        h("pre", "compound check --propose"),
      )
    : empty(`No mapping is ${status}`);
