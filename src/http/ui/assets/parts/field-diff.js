// What differs between the fields of two versions.

import { describe, post } from "../api.js";
import { h } from "../dom.js";
import { badge, count, prose, table } from "../widgets.js";

/** @type {Record<string, string>} */
const TONES = { added: "good", removed: "bad", meaning: "doubt" };

/**
 * Each field beside the one that it became.
 * @type {(source: SchemaReference, target: SchemaReference) => Promise<Content>}
 */
export async function fieldDiff(source, target) {
  const [before, after, changes] = await Promise.all([describe(source), describe(target), getChanges(source, target)]);
  const old = new Map(before.fields.map((field) => [field.path, field]));
  const paths = new Set(after.fields.map((field) => field.path));
  const changesTo = Map.groupBy(changes, (change) => (paths.has(change.to ?? "") ? change.to : undefined));
  /** @type {(paths: (string | undefined)[]) => Field[]} */
  const oldFields = (paths) => [...new Set(paths)].flatMap((path) => old.get(path ?? "") ?? []);
  const kept = after.fields.map((field) => {
    const own = changesTo.get(field.path) ?? [];
    return row(oldFields(own.length > 0 ? own.map((change) => change.from) : [field.path]), [field], own);
  });
  const others = (changesTo.get(undefined) ?? []).map((change) => row(oldFields([change.from]), [], [change]));
  return [
    summary(changes),
    table([`Version ${source.version}`, `Version ${target.version}`, "Change"], [...kept, ...others]),
  ];
}

/**
 * The changes alone, in every message of a Protobuf file.
 * @type {typeof fieldDiff}
 */
export async function changeList(source, target) {
  const changes = await getChanges(source, target);
  return [summary(changes), changes.map(inWords)];
}

/** @type {(source: SchemaReference, target: SchemaReference) => Promise<Difference[]>} */
const getChanges = async (source, target) => (await post("/api/v1/diff", { source, target })).changes;

/** @type {(changes: Difference[]) => Content} */
const summary = (changes) =>
  h("p.muted", changes.length > 0 ? count(changes.length, "change") : "The fields are the same.");

/** @type {(before: Field[], after: Field[], changes: Difference[]) => HTMLElement} */
const row = (before, after, changes) =>
  h(
    changes.length > 0 ? "tr.changed" : "tr",
    h("td", before.map(cell)),
    h("td", after.map(cell)),
    h("td", changes.map(inWords)),
  );

/** @type {(field: Field) => Content} */
const cell = (field) => h("div", h("code", field.path), " ", h("span.muted", field.type));

/** @type {(change: Difference) => Content} */
const inWords = ({ kind, text }) => h("p", badge(kind, TONES[kind] ?? "accent"), " ", prose(text));
