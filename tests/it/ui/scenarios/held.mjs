// The mapper's proposal for a breaking version, from the queue to its registration.

import assert from "node:assert/strict";
import {
  answer,
  field,
  follow,
  heading,
  inspector,
  press,
  records,
  region,
  results,
  sees,
  shot,
  stl,
} from "../person.mjs";
import { avro, get, hold, register } from "../registry.mjs";

const FIRST = {
  trip_id: "string",
  driver_name: "string",
  started: { type: "long", doc: "Seconds since the epoch" },
  distance_mi: "double",
  fare_cents: "long",
  state: { type: { type: "enum", name: "State", symbols: ["OPEN", "DONE"] } },
  pickup_lat: "double",
  pickup_lon: "double",
  email: "string",
  phone: "string",
};

const SECOND = {
  trip_id: "string",
  driver: "string",
  started_at: { type: { type: "long", logicalType: "timestamp-millis" } },
  distance_km: "double",
  fare_cents: "long",
  status: { type: { type: "enum", name: "Status", symbols: ["OPEN", "COMPLETED"] } },
  pickup: { type: JSON.parse(avro({ latitude: "double", longitude: "double" }, "Point").schema) },
  contact: { type: "string", doc: "How to reach the rider, by email or phone" },
};

export async function aHeldVersionIsReviewedAndThenRegisters(page) {
  await hold("trips-value", avro(FIRST, "Trip"), avro(SECOND, "Trip"));
  await review(page);
  assert.equal((await register("trips-value", avro(SECOND, "Trip"))).version, 2);
  const served = await get("/api/v1/subjects/trips-value/mappings/1/2");
  assert.match(served.stl, /RENAME phone TO contact[^]*APPLY upper TO driver/);
  await browse(page);
}

async function review(page) {
  await page.goto("/ui");
  await follow(page, /Reviews\s+2/);
  await sees(page, "proposed schema → version 1");
  await shot(page, "queue");
  await follow(page, "version 1 → proposed schema");
  await sees(results(page), "distance_km");
  await shot(page, "review");
  await shot(page, "review-whole", { fullPage: true });
  assert.match(await page.locator("button.node").first().getAttribute("class"), /doubt|bad/);

  await field(page, "distance_km").click();
  await sees(inspector(page), "SCALE distance_km BY 1.609344");
  await field(page, "contact").click();
  for (const source of ["email", "phone"]) {
    const alternative = inspector(page).getByRole("button", { name: `RENAME ${source} TO contact` });
    if (await alternative.count()) await alternative.click();
    await page.locator(".copy", { hasText: `RENAME ${source} TO contact` }).waitFor();
  }
  const picked = await stl(page).inputValue();
  assert.match(picked, /DELETE email/);
  assert.doesNotMatch(picked, /DELETE phone/);

  await stl(page).fill(`${picked}APPLY upper TO drivr\n`);
  await sees(page, "did you mean `driver`");
  assert.equal(await page.locator(".copy mark").innerText(), "drivr");
  assert.ok(await page.getByRole("button", { name: "Save and approve" }).isDisabled());
  await shot(page, "mistake", { fullPage: true });

  await stl(page).fill(`${picked}APPLY upper TO driver\n`);
  const record = `{"trip_id": "t1", "driver_name": "ada", "started": 1, "distance_mi": 1, "fare_cents": 9007199254740993,
    "state": "DONE", "pickup_lat": 1, "pickup_lon": 2, "email": "e", "phone": "555"}`;
  await records(page).fill(record.replace("\n", ""));
  await sees(results(page), /"driver": "ADA"[^]*"fare_cents": 9007199254740993[^]*"contact": "555"/);
  await page.getByLabel("Note").fill("riders are called");
  await press(page, "Save and approve");
  await sees(page, "Mapping 1, revision 2");
  await sees(region(page, "History"), "riders are called");

  await follow(page, "trips-value, proposed schema → version 1");
  await press(page, "Reject");
  await press(page, "Propose again");
  await page.getByLabel("Note").fill("nobody reads version 1");
  await press(page, "Waive…");
  await answer(page, "Waive");
  await sees(heading(page), "waived");
  await follow(page, "Reviews");
  await sees(page, "Nothing awaits review");
}

async function browse(page) {
  await page.goto("/ui");
  await sees(page, "1 subject");
  await page.keyboard.press("/");
  await page.keyboard.type("pickup.lat");
  await sees(page, "pickup.latitude");
  await page.getByRole("searchbox").fill("1");
  await sees(page, "Schema id");
  await follow(page, "trips-value");
  await sees(page, "distance_mi");
  await shot(page, "subject");

  await follow(page, "compare");
  const renamed = page
    .getByRole("row")
    .filter({ has: page.getByText("renamed", { exact: true }), hasText: "driver_name" });
  await renamed.waitFor();
  const [before, after] = await renamed.locator("td code").allInnerTexts();
  assert.deepEqual([before, after], ["driver_name", "driver"]);
  await shot(page, "compare");
  await follow(page.locator("main"), "consumers");
  await sees(page, "No known consumers");
  await follow(page, "config");
  await page.getByLabel("Compatibility").selectOption("FULL");
  await press(page, "Save");
  await sees(heading(page), "FULL");
  await follow(page, "history");
  await sees(page, "approve mapping");
  await shot(page, "history");

  await press(page, "Switch between light and dark");
  await page.goto("/ui#/mapping?id=1");
  await sees(results(page), "distance_km");
  assert.equal(await page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(15, 18, 24)");
  await shot(page, "dark");
  await press(page, "Revoke…");
  await answer(page, "Revoke");
  await sees(heading(page), "rejected");
}
