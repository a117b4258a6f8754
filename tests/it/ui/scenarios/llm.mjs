// A registry whose LLM says that `kx` is a temperature in kelvin.

import assert from "node:assert/strict";
import { answer, button, follow, heading, inspector, open, press, sees, shot } from "../person.mjs";
import { avro, call, getMapping } from "../registry.mjs";

const BY_HAND = "COPY room\nRENAME qz TO temp_c\nDELETE kx\n";

async function store(subject, stl) {
  const source = avro({ room: "string", kx: "double", qz: "double" });
  const target = avro({ room: "string", temp_c: "double" });
  return (await call("POST", "/api/v1/mappings", { subject, source, target, stl })).id;
}

export async function theAnswerIsARevisionThatAwaitsReview(page) {
  const id = await store("readings", BY_HAND);
  await open(page, `mapping?id=${id}`);
  await press(page, "Ask the LLM…");
  await answer(page, "Ask");
  await sees(page, "The LLM wrote revision 2");
  await sees(heading(page), "proposed");
  await sees(inspector(page), "the LLM disagrees");
  await shot(page, "llm");
  await follow(page, "See what it changed");
  await sees(page.locator("ins"), "SHIFT temp_c BY -273.15");
}

export async function aFailureSaysThatNothingWasStored(page) {
  const example = '-- @example {"room": "a", "kx": 1, "qz": 2} => {"room": "a", "temp_c": 2}\n';
  const id = await store("bound", BY_HAND + example);
  await open(page, `mapping?id=${id}`);
  await press(page, "Ask the LLM…");
  await answer(page, "Ask");
  await sees(page.getByRole("alert"), "nothing was stored");
  assert.ok(await button(page, "Approve").isEnabled());
  assert.equal((await getMapping(id)).revision, 1);
}
