// Who reads what in every subject, who is behind, and who is waiting.

import { h } from "../dom.js";
import { to } from "../navigation.js";
import { consumerList, getConsumers } from "../parts/consumers.js";
import { getDeprecations, users } from "../parts/deprecation.js";
import { EVERY_CONTEXT, PAGE_SIZE, card, empty, heading, pager, subjectLink, table, tabs } from "../widgets.js";

/** @type {Record<string, string>} */
const NOBODY = { all: "No consumers yet", behind: "Nobody is behind", waiting: "Nobody is waiting" };

/** @type {Page} */
export default async function consumers({ show = "all", offset = "0" }) {
  const pages = (/** @type {boolean} */ hasMore) =>
    pager(Number(offset), hasMore, (offset) => to("consumers", { show, offset }));

  async function readers() {
    const only = show === "all" ? "" : show;
    const { consumers, more } = await getConsumers({
      subjectPrefix: EVERY_CONTEXT,
      only,
      offset,
      limit: `${PAGE_SIZE}`,
    });
    if (consumers.length > 0 || pages(more)) return card(null, consumerList(consumers), pages(more));
    return empty(
      NOBODY[show],
      h("p", "A consumer is known once it is declared, or runs one of compound's libraries or its bridge."),
    );
  }

  async function deprecations() {
    const found = await getDeprecations({ offset, limit: `${PAGE_SIZE + 1}` });
    const rows = found
      .slice(0, PAGE_SIZE)
      .map((it) => [subjectLink(it.subject, it.version), it.version, h("time", it.date), it.reason, users(it)]);
    const links = pages(found.length > PAGE_SIZE);
    if (rows.length > 0 || links)
      return card(null, table(["Subject", "Version", "Move by", "Reason", "Users"], rows), links);
    return empty("No version is deprecated");
  }

  return [
    heading("Consumers", "Who reads what, who is behind, and who waits for a review"),
    tabs("Show", [...Object.keys(NOBODY), "deprecations"], show, (show) => to("consumers", { show })),
    await (show === "deprecations" ? deprecations() : readers()),
  ];
}
