// Who reads a subject.

import { get, path } from "../../api.js";
import { h } from "../../dom.js";
import { to } from "../../navigation.js";
import { consumerList, getConsumers } from "../../parts/consumers.js";
import { mappingList } from "../../parts/mappings.js";
import { PAGE_SIZE, card, empty, pager } from "../../widgets.js";

/** @param {SubjectView} subject */
export default async function consumers({ name, query: { offset = "0" } }) {
  /** @type {[Awaited<ReturnType<typeof getConsumers>>, {mappings: MappingSummary[]}[]]} */
  const [found, declared] = await Promise.all([
    getConsumers({ subjectPrefix: name, offset, limit: `${PAGE_SIZE + 1}` }),
    get(path`/api/v1/subjects/${name}/consumers`),
  ]);
  // Those of longer names come after the subject's own.
  const own = found.consumers.filter((it) => it.subject === name);
  const pages = pager(Number(offset), own.length > PAGE_SIZE, (offset) =>
    to("subject", { name, tab: "consumers", offset }),
  );
  if (own.length === 0 && !pages) return none(name);
  const mappings = new Map(declared.flatMap((it) => it.mappings).map((it) => [it.id, it]));
  return [
    card(null, consumerList(own.slice(0, PAGE_SIZE)), pages),
    mappings.size > 0 && card("The declared consumers' mappings", mappingList([...mappings.values()])),
  ];
}

/** @type {(name: string) => Content} */
const none = (name) =>
  empty(
    "No known consumers",
    h("p", "A consumer that declares the schema it reads with is protected by name:"),
    h("pre", path`PUT /api/v1/subjects/${name}/consumers/NAME`),
  );
