// An empty registry, the playground and data files. The scenarios run in the order of their names.

import assert from "node:assert/strict";
import {
  answer,
  append,
  assertInView,
  button,
  downloaded,
  follow,
  heading,
  open,
  press,
  region,
  results,
  row,
  sees,
  shot,
  stl,
} from "../person.mjs";
import { get, protobuf, register } from "../registry.mjs";

const choose = (page, name, text) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
const subject = (page) => page.getByLabel("Subject", { exact: true });

export async function anEmptyRegistryLeadsToAPlaygroundThatKeepsWork(page) {
  await open(page, "");
  await sees(page, "No subjects yet");
  await shot(page, "empty");
  await follow(page, "try a mapping");
  await press(page, "Propose a mapping");
  await sees(results(page), "duration_seconds");
  assert.match(await stl(page).inputValue(), /SCALE duration_seconds BY 60/);
  await shot(page, "playground", { fullPage: true });

  await append(page, "-- mine\n");
  await page.getByLabel("Source schema").fill("{");
  await page.reload();
  assert.equal(await page.getByLabel("Source schema").inputValue(), "{");
  await press(page, "Propose a mapping");
  await answer(page, "Replace it");
  await sees(page.getByRole("alert"), "source: Invalid schema");
  assert.match(await stl(page).inputValue(), /-- mine/);

  await page.getByLabel("Source format").selectOption("PROTOBUF");
  await page
    .getByLabel("Source schema")
    .fill(protobuf("message Other { bool a = 1; } message Trip { string id = 1; }").schema);
  await page.getByLabel("Source message").selectOption("shop.Trip");
  await press(page, "Propose a mapping");
  await answer(page, "Keep it");
  await sees(page.locator(".columns"), "shop.Trip");
  assert.match(await stl(page).inputValue(), /-- mine/);
  await press(page, "Propose a mapping");
  await answer(page, "Replace it");
  await page.locator(".copy", { hasNotText: "-- mine" }).waitFor();
}

export async function fileIsRegisteredUnderTheNameThatWasTyped(page) {
  await page.setViewportSize({ width: 1000, height: 420 });
  await open(page, "files");
  await choose(
    page,
    "orders .csv",
    "order_id;placed;weight_kg\n1;01/02/2024;1,5\n2;03/04/2024;2,25\n3;05/04/2024;2,5\n",
  );
  await sees(page, "is more than one date; set “Date order” to dmy");
  await assertInView(page.getByText("is more than one date"));
  assert.equal(await subject(page).inputValue(), "orders-value");
  await subject(page).fill("sales-value ");
  await page.getByLabel("Separator").fill("ab");
  await page.keyboard.press("Tab");
  await sees(page.getByRole("alert"), "invalid value 'ab' for “Separator”");
  await assertInView(page.getByRole("alert"));
  await page.getByLabel("Separator").fill("");
  await page.getByLabel("Date order").selectOption("dmy");
  await sees(page, "2024-02-01 to 2024-04-05");
  await shot(page, "file", { fullPage: true });
  await press(page, "Register");
  await sees(heading(page), "1 version");
  assert.ok((await get("/subjects")).includes("sales-value"));
}

export async function fileIsMappedToAnyMessageAndTheMappingIsKept(page) {
  await register(
    "parcels-value",
    protobuf("message Label { string text = 1; } message Parcel { int64 order_id = 1; double weight_kg = 2; }"),
  );
  await open(page, "files");
  await choose(page, "more.csv", "Order ID,Weight (g)\n7,1250\n8,300\n");
  await subject(page).fill("nowhere");
  await press(page, "Map to this subject");
  await assertInView(page.getByRole("alert"));
  await subject(page).fill("parcels-value");
  await press(page, "Map to this subject");
  await page.getByLabel("Message").selectOption("shop.Parcel");
  await sees(results(page), '"weight_kg": 1.25');
  await assertInView(page.locator(".diagram"));
  await shot(page, "file-mapping");

  await append(page, "-- mine\n");
  const before = await stl(page).elementHandle();
  await page.getByLabel("Decimal mark").selectOption(".");
  await before.waitForElementState("hidden");
  await follow(page, "Audit");
  await follow(page, "Files");
  const file = await downloaded(page, button(region(page, "Mapping"), "Download"));
  assert.equal(file.name, "more-to-parcels-value.stl");
  assert.match(file.text, /weight_kg[^]*-- mine/);
  await press(page, "Save for review");
  await sees(heading(page), "shop.Parcel");
  assert.equal(await stl(page).inputValue(), file.text);

  await follow(page, "Files");
  await append(page, "-- corrected\n");
  await press(page, "Save for review");
  await answer(page, "Save");
  await sees(heading(page), "shop.Parcel");
  assert.match(await stl(page).inputValue(), /-- corrected/);
}

export async function fileIsReadByTheOptionsThatItsMessagesName(page) {
  await open(page, "files");
  await choose(page, "prices.csv", Buffer.from("item,code,shelf\n£5 mug,12,3\n", "latin1"));
  await sees(page.getByRole("alert"), "set “Encoding”, such as windows-1252");
  await page.getByLabel("Encoding").fill("windows-1252");
  await page.getByLabel("Column types").fill("code=string, shelf=string");
  await page.keyboard.press("Tab");
  await sees(page, "£5 mug");
  for (const column of ["code", "shelf"]) await sees(row(page, column), "string");

  await page.reload();
  await choose(page, "reply.json", '{"page": 1, "data": {"items": [{"id": 1}, {"id": 2}]}}');
  await page.getByLabel("Records at").fill("data.items");
  await page.keyboard.press("Tab");
  await sees(page, "reply.json: 2 rows");
}
