// The reviewer's part in whole_way.rs. LINK is the address that the webhook was sent.

import { follow, heading, press, region, row, sees, shot, stl } from "../person.mjs";

export async function correctAndApprove(page) {
  await page.goto(process.env.LINK);
  await sees(region(page, "Trials"), "3 of 3 records converted");
  await sees(row(page, "rounded"), "temp_f");
  await shot(page, "tried");
  await stl(page).fill((await stl(page).inputValue()).replace("APPLY round TO temp_c\n", ""));
  await press(page, "Save and approve");
  await sees(heading(page), "approved");

  await follow(page, "s, proposed schema → version 1");
  await sees(heading(page), "Mapping 2");
  await press(page, "Approve");
  await sees(heading(page), "approved");
}

export async function seeWhoWouldStop(page) {
  await page.goto(process.env.LINK);
  await sees(region(page, "Trials"), "no losses found");
  await press(page, "Revoke…");
  await sees(page.getByRole("dialog"), "This stops 1 running consumer");
  await sees(row(page.getByRole("dialog"), "thermostat"), "Converts version 1 with #1, revision 3");
}
