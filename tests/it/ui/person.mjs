// What a person sees and does on the page.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const press = (scope, name) => button(scope, name).click();
export const answer = (page, name) => press(page.getByRole("dialog"), name);
export const follow = (scope, name) => scope.getByRole("link", { name }).first().click();
export const field = (page, path) => page.locator(`button[data-to="${path}"]`);
export const stl = (page) => page.getByRole("textbox", { name: "STL" });
export const records = (page) => page.getByLabel("One JSON record a line");
export const results = (page) => page.locator(".results");
export const heading = (page) => page.locator("main > .heading");
export const inspector = (page) => page.getByRole("complementary");
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const row = (scope, hasText) => scope.getByRole("row").filter({ hasText });

export const append = async (page, text) => stl(page).fill((await stl(page).inputValue()) + text);

export async function open(page, address) {
  await page.goto("about:blank");
  await page.goto(`/ui#/${address}`);
}

export async function signIn(page, name) {
  await page.getByLabel("API key or token").fill(JSON.parse(process.env.KEYS)[name]);
  await press(page, "Sign in");
  await sees(page.getByRole("banner"), `key:${name}`);
}

export async function downloaded(page, control) {
  const [download] = await Promise.all([page.waitForEvent("download"), control.click()]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), "utf8") };
}

export async function assertInView(locator) {
  const { y, height } = await locator.boundingBox();
  assert.ok(y + height > 0 && y < locator.page().viewportSize().height - 20, `${locator} is at ${y}`);
}

export async function assertRefused(control, reason) {
  await control.and(control.page().getByTitle(reason)).waitFor();
  assert.ok(await control.isDisabled());
}

/** With SCREENSHOTS set to a folder, they are kept there. */
export async function shot(page, name, options = {}) {
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, ...options });
}
