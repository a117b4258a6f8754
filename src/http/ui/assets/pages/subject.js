// One subject, with a tab for each side of it.

import { get, getCaller, path } from "../api.js";
import { h } from "../dom.js";
import { to } from "../navigation.js";
import { mappingList } from "../parts/mappings.js";
import { trail } from "../parts/trail.js";
import { PAGE_SIZE, badge, card, count, empty, heading, pager, tabs } from "../widgets.js";
import compare from "./subject/compare.js";
import config from "./subject/config.js";
import consumers from "./subject/consumers.js";
import schema from "./subject/schema.js";

const TABS = new Map(Object.entries({ schema, compare, mappings, consumers, config, history }));

/** @type {Page} */
export default async function subject({ name: asked, tab = "schema", ...query }) {
  /** @type {SettingOrigins} */
  const origins = await get(path`/ui/api/config/${asked}`);
  const name = origins.subject;
  /** @type {[number[], Config, Caller]} */
  const [versions, config, caller] = await Promise.all([
    get(path`/subjects/${name}/versions?deleted=true&deletedAsNegative=true`),
    get(path`/config/${name}?defaultToGlobal=true`),
    getCaller({ subject: name }),
  ]);
  const live = versions.filter((version) => version > 0);
  return [
    heading(name, count(live.length, "version"), badge(config.compatibilityLevel), badge(config.evolution ?? "strict")),
    name !== asked && h("p.notice", `${asked} is an alias of this subject, whose versions and settings apply to it.`),
    tabs("This subject", [...TABS.keys()], tab, (tab) => to("subject", { name, tab })),
    await (TABS.get(tab) ?? schema)({ name, versions, config, origins, caller, query }),
  ];
}

/** @param {SubjectView} subject */
async function mappings({ name, query: { offset = "0" } }) {
  /** @type {MappingSummary[]} */
  const found = await get(path`/api/v1/mappings?subject=${name}&offset=${offset}&limit=${PAGE_SIZE + 1}`);
  const pages = pager(Number(offset), found.length > PAGE_SIZE, (offset) =>
    to("subject", { name, tab: "mappings", offset }),
  );
  if (found.length > 0 || pages) return card(null, mappingList(found.slice(0, PAGE_SIZE)), pages);
  return empty("No stored mappings", h("p", "With evolution set to mapped, a breaking version proposes one each way."));
}

/** @param {SubjectView} subject */
function history({ name }) {
  return trail({ subject: name });
}
