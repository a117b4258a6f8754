// A mapping's page: its buttons, its drafts, its revisions and its records.

import assert from "node:assert/strict";
import {
  answer,
  append,
  assertInView,
  assertRefused,
  button,
  field,
  follow,
  heading,
  inspector,
  open,
  press,
  records,
  region,
  results,
  row,
  sees,
  shot,
  stl,
} from "../person.mjs";
import { RENAMING, avro, call, decide, edit, getMapping, hold, propose } from "../registry.mjs";

const UPPER = "APPLY upper TO title\n";
const actions = async (id) => (await getMapping(id)).history.map((event) => event.action);

export async function aDoubleClickDoesOneThing(page) {
  const id = await propose("clicks");
  await open(page, `mapping?id=${id}`);
  // The second click comes only after the page is drawn again, on whatever is then under the pointer.
  async function doubleClick(name, outcome) {
    await press(page, name);
    await sees(heading(page), outcome);
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
  }
  await append(page, UPPER);
  await doubleClick("Save", "revision 2");
  await doubleClick("Reject", "rejected");
  await doubleClick("Propose again", "revision 3");
  await doubleClick("Approve", "approved");
  await press(page, "Revoke…");
  await shot(page, "revoke");
  await answer(page, "Cancel");
  await page.reload();
  await sees(heading(page), "approved");
  assert.deepEqual(await actions(id), ["propose", "edit", "reject", "edit", "approve"]);
}

export async function anEditOutlastsLeavingAndReloading(page) {
  const id = await propose("drafts");
  await open(page, `mapping?id=${id}`);
  await append(page, "APPLY upper TO titl");
  await page.getByLabel("Note").fill("half done");
  await records(page).fill('{"id": 7, "name": "mine"}');
  await follow(page, "Subjects");
  await sees(heading(page), "Subjects");
  await page.goBack();
  await sees(page, "did you mean `title`");
  await page.reload();
  await append(page, "e\n");
  await sees(results(page), '"title": "MINE"');
  await press(page, "Save");
  await sees(region(page, "History"), "half done");
  assert.equal(await page.evaluate("localStorage.length"), 0);

  await append(page, "-- second thoughts\n");
  await press(page, "Discard edits");
  await button(page, "Reject").waitFor();
  assert.equal(await stl(page).inputValue(), RENAMING + UPPER);
}

export async function aConflictShowsBothTexts(page) {
  const id = await propose("conflicts");
  await open(page, `mapping?id=${id}`);
  await append(page, UPPER);
  await edit(id, `${RENAMING}APPLY trim TO title\n`);
  await press(page, "Save");
  const both = region(page, "Two versions");
  assert.equal(await both.locator("del").innerText(), "APPLY trim TO title");
  assert.equal(await both.locator("ins").innerText(), "APPLY upper TO title");
  await assertRefused(button(page, "Save"), "Choose between");
  await assertInView(both);
  await shot(page, "conflict");
  await append(page, "APPLY trim TO title\n");
  await press(page, "Keep mine");
  await press(page, "Save");
  await sees(heading(page), "revision 3");
  assert.equal((await getMapping(id)).stl, `${RENAMING}${UPPER}APPLY trim TO title\n`);

  await append(page, "-- mine\n");
  await edit(id, RENAMING);
  await page.reload();
  await press(page, "Take theirs");
  await both.waitFor({ state: "detached" });
  assert.equal(await stl(page).inputValue(), RENAMING);
}

export async function aRefusedApprovalSaysThatTheEditIsSaved(page) {
  const id = await propose("refusals");
  await open(page, `mapping?id=${id}`);
  await append(page, UPPER);
  await decide(id, "reject");
  await press(page, "Save and approve");
  await sees(page.getByRole("alert"), "saved as revision 2, but it is not approved");
  await sees(heading(page), "revision 2");
  await press(page, "Approve");
  await sees(heading(page), "approved");
}

export async function earlierRevisionsOpenAndStayInForce(page) {
  const id = await propose("revisions");
  await decide(id, "approve");
  await edit(id, RENAMING + UPPER);
  await decide(id, "reject");
  await open(page, "reviews?status=approved");
  await sees(row(page, "revisions"), "revision 1 in force");
  await follow(row(page, "revisions"), "version 1");
  await follow(page, "What changed");
  assert.equal(await page.locator("ins").innerText(), "APPLY upper TO title");
  await shot(page, "revisions");
  await follow(page, "Revision 1");
  await sees(heading(page), "revision 1 of 2");
  await press(page, "Edit from this revision");
  await press(page, "Save");
  await sees(heading(page), "revision 3");
  assert.equal((await getMapping(id)).stl, RENAMING);
}

export async function aDoubtIsSettledAndOpenedAgain(page) {
  const doubted = RENAMING.replace("COPY", "-- review: a guess\nCOPY").replace("RENAME", "-- review: a guess\nRENAME");
  const id = await propose("doubts", doubted);
  await open(page, `mapping?id=${id}`);
  await field(page, "title").click();
  await inspector(page).getByLabel("a guess").check();
  await button(page, "In doubt 1").waitFor();
  await press(page, "Save");
  await sees(heading(page), "revision 2");
  const { flagged, fields, stl: saved } = await getMapping(id);
  assert.deepEqual([flagged, fields.map((it) => it.doubts)], [1, [["a guess"], []]]);
  assert.match(saved, /-- review: a guess\nCOPY id\n-- settled: title: a guess\nRENAME/);
  await field(page, "title").click();
  await inspector(page).getByLabel("a guess").uncheck();
  await button(page, "In doubt 2").waitFor();
  assert.equal(await stl(page).inputValue(), doubted);
}

export async function recordsKeepTheirDigitsAndFailuresAreCounted(page) {
  const example = '-- @example {"id": 9007199254740993, "name": "a"} => {"id": 9007199254740993, "title": "a"}\n';
  await open(page, `mapping?id=${await propose("digits", RENAMING + example)}`);
  await sees(results(page).getByLabel("After"), "9007199254740993");
  assert.match(await records(page).inputValue(), /9007199254740993/);
  await stl(page).fill(
    "MATCH Record TO Record\nRENAME name TO id\nCAST id TO long\nRENAME id TO title\nCAST title TO string\n",
  );
  await records(page).fill('{"id": 1, "name": "5"}\n{"id": 2, "name": "five"}\n{oops');
  await sees(results(page), "2 of 3 records failed");
  await sees(results(page), /Line 2 fails.*"five" is not a number/s);
  assert.equal(await results(page).getByLabel("After").count(), 1);
  await shot(page, "failures", { fullPage: true });
}

export async function aChangeOfMeaningIsShownEvenIfTheFieldIsCopied(page) {
  const withUnit = (unit) => avro({ id: "long", wait: { type: "double", doc: `In ${unit}` } });
  const [id] = await hold("meanings", withUnit("seconds"), withUnit("milliseconds"));
  await edit(id, "MATCH Record TO Record\nCOPY id\nCOPY wait\n");
  await open(page, `mapping?id=${id}`);
  await sees(page, /Why it needs a review: wait has changed its meaning/);
  await press(page, "Changed 1");
  await sees(inspector(page), "Changed meaning");
}

export async function twoHundredFieldsStayNearTheEditorAndItsButtons(page) {
  const channels = Object.fromEntries(Array.from({ length: 199 }, (_, at) => [`channel_${at + 1}`, "double"]));
  const [id] = await hold(
    "scans",
    avro({ ...channels, operator: "string" }),
    avro({ ...channels, calibrated: "boolean" }),
  );
  await open(page, `mapping?id=${id}`);
  await sees(inspector(page), "MISSING calibrated");
  await assertRefused(button(page, "Approve"), "Every field must be supplied");
  await shot(page, "wide");
  assert.ok((await stl(page).boundingBox()).y < 1000);
  await field(page, "calibrated").focus();
  await page.keyboard.press("ArrowDown");
  await sees(inspector(page), /^COPY channel_1$/);
  await page.keyboard.press("End");
  await sees(inspector(page), "COPY channel_199");
  await assertInView(inspector(page));
  await press(page, "In doubt 1");
  assert.equal(await page.locator("button.node").count(), 1);
  await press(page, "All 200");
  await page.getByLabel("Filter fields").fill("channel_19");
  assert.equal(await page.locator("button.node").count(), 11);
  await page.locator(".editor").scrollIntoViewIfNeeded();
  await append(page, "-- edited\n");
  await assertInView(button(page, "Save"));
}

export async function whereATrialIsRequiredOnlyATriedRevisionIsApproved(page) {
  const id = await propose("tried");
  await open(page, "subject?name=tried&tab=config");
  await page.getByLabel("Trial before approval").selectOption("required");
  await press(page, "Save");
  await sees(row(page, "Trial before approval"), "set here");
  await open(page, `mapping?id=${id}`);
  await assertRefused(button(page, "Approve"), "needs a trial");
  await sees(region(page, "Trials"), `compound trial --proposal ${id} --revision 1 --attach`);

  const failures = [{ path: "id", side: "source", reason: "is not a number", count: 10 }];
  const counts = { records: 1000, converted: 990, failures, losses: [{ path: "name", kind: "defaulted", count: 500 }] };
  await call("POST", `/api/v1/mappings/${id}/trials`, { revision: 1, input: "<b>day</b>.jsonl", counts });
  await page.reload();
  await sees(region(page, "Trials"), "<b>day</b>.jsonl: 990 of 1,000 records converted");
  await sees(row(page, "is not a number"), "10");
  await sees(row(page, "A null becomes a value"), "500");
  await shot(page, "trial");
  await append(page, UPPER);
  await assertRefused(button(page, "Save and approve"), "needs a trial");
  await press(page, "Discard edits");
  await press(page, "Approve");
  await sees(heading(page), "approved");
}
