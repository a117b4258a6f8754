// Impact, consumers, deprecations and webhooks.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { answer, follow, heading, open, press, region, row, sees, shot } from "../person.mjs";
import { avro, call, decide, edit, eventually, get, hold, register, RENAMING } from "../registry.mjs";

const [OLD, NEW] = [avro({ id: "long", name: "string" }), avro({ id: "long", title: "string" })];

/** Two versions with an approved mapping each way. `dashboard` is declared and `billing` runs, both as version 1. */
async function inUse(subject) {
  const [forward, back] = await hold(subject, OLD, NEW);
  await edit(forward, RENAMING);
  await edit(back, "COPY id\nRENAME title TO name\n");
  for (const id of [forward, back]) await decide(id, "approve");
  const { id } = await register(subject, NEW);
  await call("PUT", `/api/v1/subjects/${subject}/consumers/dashboard`, { subject, version: 1 });
  const bundle = `/api/v1/bundle?writer=${id}&target=${subject}@1&client=billing&library=go/1&every=60`;
  await get(bundle);
  return { back, bundle };
}

export async function revokingShowsFirstWhoStopsAndThenWhoWaits(page) {
  const { back, bundle } = await inUse("orders");
  await open(page, `mapping?id=${back}`);
  await press(page, "Revoke…");
  const dialog = page.getByRole("dialog");
  await sees(dialog, "This stops 1 running consumer");
  await sees(row(dialog, "billing"), "Converts version 2");
  await sees(dialog, "dashboard, declared by");
  await sees(dialog, "From version 2 to 1");
  await shot(page, "revoke-impact");
  await page.setViewportSize({ width: 375, height: 740 });
  await shot(page, "revoke-impact-phone");
  await page.setViewportSize({ width: 1360, height: 860 });
  await answer(page, "Revoke");
  await sees(region(page, "Impact"), "revoked by");

  await call("GET", bundle, undefined, 404);
  await follow(page, "Consumers");
  await sees(row(page, "billing"), "1 version behind");
  await follow(page, "waiting");
  await shot(page, "consumers");
  await follow(row(page, "billing"), `for #${back}`);
  await sees(region(page, "Impact"), "Cannot convert version 2");
  await shot(page, "impact", { fullPage: true });
}

export async function revokingWorksWithoutTheReport(page) {
  const { back } = await inUse("urgent");
  await page.route("**/impact", (route) => route.abort());
  await open(page, `mapping?id=${back}`);
  await press(page, "Revoke…");
  await sees(page.getByRole("dialog"), "What depends on it is not known");
  await answer(page, "Revoke");
  await sees(heading(page), "rejected");
}

export async function aDeprecationNamesWhoStillUsesTheVersion(page) {
  await inUse("stock");
  await open(page, "subject?name=stock&version=1");
  await sees(region(page, "Impact"), "billing");
  await page.getByLabel("Move by").fill("2030-03-31");
  await page.getByLabel("Reason").fill("<b>names</b> are titles now");
  await press(page, "Deprecate");
  await sees(page, "should not be used after 2030-03-31: <b>names</b> are titles now");
  await sees(page, "still used by billing (running) and dashboard (declared)");
  await shot(page, "deprecated", { fullPage: true });
  await follow(page.locator("main"), "consumers");
  await sees(row(page, "billing"), "deprecated, move by 2030-03-31");
  await follow(page.getByRole("banner"), "Consumers");
  await follow(page, "deprecations");
  await follow(row(page, "are titles now"), "stock");
  await press(page, "Take it back");
  await page.getByText("is deprecated").waitFor({ state: "detached" });
  assert.deepEqual(await get("/api/v1/deprecations"), []);
}

export async function webhooksAreAddedTestedAndRemoved(page) {
  let status = 204;
  const receiver = createServer((_, reply) => reply.writeHead(status).end())
    .listen(0, "127.0.0.1")
    .unref();
  await once(receiver, "listening");
  const url = `http://127.0.0.1:${receiver.address().port}/hush`;
  await open(page, "webhooks");
  await page.getByLabel("Name").fill("chat");
  await page.getByLabel("URL").fill(url);
  await page.getByLabel("version.registered").check();
  await press(page, "Add");
  await sees(page, /shown only now: whsec_/);
  await shot(page, "webhooks");
  await press(page, "Test");
  await sees(page, "The test of chat was delivered");
  assert.doesNotMatch(await page.locator("main").innerText(), /hush/);

  await follow(page, "Edit");
  await region(page, "Edit chat").getByLabel("URL").fill(url);
  await page.getByLabel("Format").selectOption("slack");
  await press(page, "Save");
  await sees(row(page, "chat"), "slack");
  assert.deepEqual((await get("/api/v1/webhooks"))[0].events, ["version.registered"]);

  status = 410;
  await register("heard", OLD);
  await eventually(async () => (await get("/api/v1/webhooks"))[0].state === "gone");
  await page.reload();
  await sees(row(page, "chat"), "gone");
  status = 204;
  await press(page, "Resume");
  await sees(row(page, "chat"), "working");
  await press(page, "Remove…");
  await answer(page, "Remove");
  await row(page, "chat").waitFor({ state: "detached" });
  assert.deepEqual(await get("/api/v1/webhooks"), []);
}
