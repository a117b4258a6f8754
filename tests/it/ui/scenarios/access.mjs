// Signing in and out, on a server where the approver must be separate.

import assert from "node:assert/strict";
import {
  append,
  assertRefused,
  button,
  field,
  heading,
  inspector,
  open,
  press,
  sees,
  shot,
  signIn,
  stl,
} from "../person.mjs";
import { RENAMING, avro, call, configure, getMapping, keys, propose, register, url } from "../registry.mjs";

export async function aReaderSeesTheirSubjectsAndCanPressNothing(page) {
  const id = await propose("trips-read");
  await register("salaries", avro({ name_bonus: "long" }));
  await open(page, "?q=name");
  await page.getByLabel("API key or token").fill("wrong");
  await press(page, "Sign in");
  await sees(page.getByRole("alert"), "not known");
  await shot(page, "sign-in");
  await signIn(page, "reader");
  await sees(page, "trips-read");
  assert.doesNotMatch(await page.locator("body").innerText(), /salaries|name_bonus|Audit|Webhooks/);

  await open(page, `mapping?id=${id}`);
  for (const name of ["Reject", "Waive…", "Approve"])
    await assertRefused(button(page, name), "key:reader lacks the right `approve`");
  await append(page, "-- mine\n");
  await assertRefused(button(page, "Save"), "lacks the right");
  await page.setViewportSize({ width: 375, height: 740 });
  await shot(page, "reader-phone");
  await open(page, "subject?name=trips-read");
  await assertRefused(button(page, "Deprecate"), "lacks the right");
  await open(page, "subject?name=trips-read&tab=config");
  await assertRefused(button(page, "Save"), "lacks the right `admin`");

  await press(page, "Sign out");
  await signIn(page, "reviewer");
  await open(page, `mapping?id=${id}`);
  assert.equal(await stl(page).inputValue(), RENAMING);
}

export async function settlingADoubtMakesNoAuthorAndAnEditDoes(page) {
  const id = await propose("trips-settled", RENAMING.replace("RENAME", "-- review: a guess\nRENAME"));
  await open(page, `mapping?id=${id}`);
  await signIn(page, "reviewer");
  await field(page, "title").click();
  await inspector(page).getByLabel("a guess").check();
  await press(page, "Save and approve");
  await sees(heading(page), "approved");

  await append(page, "APPLY upper TO title\n");
  await assertRefused(button(page, "Save and approve"), "Someone else must approve");
  await press(page, "Save");
  await assertRefused(button(page, "Approve"), "is an author");
  assert.equal((await getMapping(id)).approvedRevision, 2);
}

export async function aConfigIsNotCopiedWithoutItsSensitiveValues(page) {
  await register("trips-secret", avro({ id: "long" }));
  await call("PUT", "/config", { defaultMetadata: { properties: { token: "hush" }, sensitive: ["token"] } });
  await open(page, "subject?name=trips-secret&tab=config");
  await signIn(page, "owner");
  await assertRefused(page.getByLabel("Compatibility"), "sensitive values");
  assert.doesNotMatch(await page.locator("body").innerText(), /hush/);
  await call("DELETE", "/config");
}

export async function thePagesOwnRoutesNeedRights() {
  await configure("payroll", { compatibility: "FULL" });
  const status = async (method, route, name) =>
    (await fetch(url + route, { method, headers: name ? { authorization: `Bearer ${keys[name]}` } : {} })).status;
  for (const route of ["caller", "search", "config/trips-a"])
    assert.equal(await status("GET", `/ui/api/${route}`), 401);
  assert.equal(await status("GET", "/ui/api/config/payroll", "owner"), 403);
  assert.equal(await status("DELETE", "/ui/api/config/payroll", "owner"), 403);
  assert.equal(await status("DELETE", "/ui/api/config/trips-a", "reviewer"), 403);
  assert.equal(await status("DELETE", "/ui/api/config/trips-a", "owner"), 200);
}
