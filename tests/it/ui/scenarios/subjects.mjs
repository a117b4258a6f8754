// A subject's tabs, the lists, and what long names and markup do to them.

import assert from "node:assert/strict";
import { answer, follow, heading, open, press, row, sees, shot } from "../person.mjs";
import { avro, call, configure, get, hold, protobuf, register } from "../registry.mjs";

export async function everyProtobufMessageIsShownAndCompared(page) {
  const file = (more) => protobuf(`message Order { string id = 1; } message Refund { int64 cents = 1; ${more} }`);
  await register("events", file(""));
  await register("events", file("string reason = 2;"));
  await open(page, "?q=reason");
  await follow(row(page, "in shop.Refund"), "events");
  await row(page, "cents").waitFor();
  await open(page, "subject?name=events");
  await page.getByLabel("Message").selectOption("shop.Refund");
  await row(page, "reason").waitFor();
  await follow(page, "compare");
  await sees(page, /in shop.Refund.*reason/);
  await page.getByLabel("Message").selectOption("shop.Refund");
  await sees(row(page, "reason"), "added");
  await page.getByLabel("View").selectOption("text");
  assert.equal((await page.locator("ins").innerText()).trim(), "string reason = 2;");
  await shot(page, "compare-text");
}

export async function aLevelOfItsOwnKeepsWhatASubjectInherited(page) {
  const [name, defaultMetadata] = [":.team:orders", { properties: { owner: "team" } }];
  await configure(":.team:", { compatibility: "FORWARD", defaultMetadata });
  await register(name, avro({ id: "long" }));
  await configure(name, { evolution: "mapped" });
  await open(page, `subject?name=${name}&tab=config`);
  await sees(row(page, "defaultMetadata"), "inherited from :.team:");
  await shot(page, "config");
  await page.getByLabel("Compatibility").selectOption("FULL");
  await press(page, "Save");
  await answer(page, "Copy and save");
  await sees(row(page, "Compatibility"), "set here");
  assert.deepEqual(await get(`/config/${name}`), { compatibilityLevel: "FULL", defaultMetadata, evolution: "mapped" });

  await press(row(page, "Compatibility"), "Inherit");
  await answer(page, "Inherit");
  await sees(heading(page), "FORWARD");
  await sees(heading(page), "mapped");
  await press(row(page, "Evolution"), "Inherit");
  await sees(row(page, "Evolution"), "the default");
  await call("GET", `/config/${name}`, undefined, 404);
}

export async function anAliasShowsTheLevelInForce(page) {
  await register("real", avro({ id: "long" }));
  await configure("real", { compatibility: "FULL" });
  await configure("nickname", { alias: "real" });
  await open(page, "subject?name=nickname");
  await sees(page, "nickname is an alias");
  await sees(heading(page), "FULL");
}

export async function aDeletedVersionSaysSo(page) {
  const { id } = await register("gone", avro({ lost: "long" }));
  await call("DELETE", "/subjects/gone");
  await open(page, `?q=${id}`);
  await sees(row(page, "gone"), "deleted");
  await follow(page, "gone");
  await sees(page, "Version 1 is deleted");
}

export async function listsGoBothWays(page) {
  for (let number = 100; number <= 200; number++) await register(`many-${number}`, avro({ amount: "long" }));
  await open(page, "?q=amount");
  await sees(page, "101 fields");
  await follow(page, "Next");
  await sees(page, "many-200");
  await follow(page, "Previous");
  await sees(page, "many-100");

  await open(page, "?q=many-");
  await follow(page, "Next");
  await sees(page, "many-200");
  await follow(page, "Previous");
  await sees(page, "many-100");
}

export async function longNamesFitOnAPhone(page) {
  const [name, long] = ["subject".repeat(25), "field".repeat(30)];
  const [id] = await hold(name, avro({ [long]: "long", a: "string" }), avro({ [long]: "string", b: "string" }));
  await call("PUT", `/api/v1/subjects/${name}/consumers/${"reader".repeat(10)}`, { subject: name, version: 1 });
  const pages = [
    [`?q=${name}`, "Registered"],
    [`subject?name=${name}`, "Default"],
    [`subject?name=${name}&tab=config`, "The gate"],
    [`mapping?id=${id}`, "Steps"],
    [`revision?id=${id}&revision=1`, "Compare with"],
    ["reviews", "Updated"],
    ["audit", "Details"],
    ["consumers", "State"],
    ["webhooks", "Add a webhook"],
    ["playground", "Source format"],
    ["files", "Date order"],
  ];
  for (const [address, landmark] of pages) {
    await page.setViewportSize({ width: 1360, height: 740 });
    await open(page, address);
    await sees(page, landmark);
    for (const width of [1360, 375]) {
      await page.setViewportSize({ width, height: 740 });
      await shot(page, `long-${width}-${landmark}`);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width, address);
    }
  }
}

export async function markupStaysText(page) {
  const text = "<img src=x onerror=alert(1)>";
  const schema = (type) => ({
    schemaType: "JSON",
    schema: JSON.stringify({ type: "object", description: text, properties: { [text]: { type, description: text } } }),
  });
  const [id] = await hold(text, schema("integer"), schema("string"));
  const name = encodeURIComponent(text);
  const pages = [
    [`subject?name=${name}`, "Version 1"],
    [`mapping?id=${id}`, "Steps"],
    ["audit", "Every write"],
    [`?q=${name}`, "1 field"],
  ];
  for (const [address, landmark] of pages) {
    await open(page, address);
    await sees(page.locator("main"), landmark);
    await sees(page.locator("main"), text);
    assert.equal(await page.locator("main img").count(), 0);
  }
}
