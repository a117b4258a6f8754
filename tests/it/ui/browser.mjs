// node browser.mjs FILE[/NAME] URL: runs the scenarios that scenarios/FILE.mjs exports, each as a new visitor.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

const [chosen, url] = process.argv.slice(2);
const [file, only] = chosen.split("/");
const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
const browser = await chromium.launch({ executablePath, timeout: 300_000, args: ["--disable-gpu", "--disable-quic"] });

async function run(name, scenario) {
  const context = await browser.newContext({ baseURL: url, viewport: { width: 1360, height: 860 }, locale: "en-US" });
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.stack || error.message));
  page.on("dialog", (dialog) => faults.push(`a dialog opened: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(url) || faults.push(`it loaded ${request.url()}`));
  page.on("console", (line) => /Content Security Policy|Trusted/.test(line.text()) && faults.push(line.text()));
  try {
    await scenario(page);
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(`--- ${name} failed ---`, error, faults, await page.locator("body").innerText());
    process.exitCode = 1;
  }
  await context.close();
}

const scenarios = await import(`./scenarios/${file}.mjs`);
for (const name of only ? [only] : Object.keys(scenarios)) await run(name, scenarios[name]);
await browser.close();
