import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { drag, hourIn, pointIn } from "./support/pointer.ts";
import { serveDemo, serveWith } from "./support/sites.ts";

test("a day in the house: book the hall, have it approved, move it, and see it counted", async () => {
  const { url, people, create, list } = await serveWith(example("rooms"), { ann: ["Resident"], fin: ["Facilities"] });
  const hall = await create(people.fin, "Room", { name: "Hall", seats: 80, hourly_rate: 60, needs_approval: true });
  const library = await create(people.fin, "Room", { name: "Library", seats: 4, hourly_rate: 8 });
  const [starts, ends] = ["2027-01-05T10:00:00Z", "2027-01-05T12:00:00Z"];
  await create(people.fin, "Booking", { title: "Inspection", room: library.id, starts, ends });
  const stored = async () => (await list(people.ann, "Booking", { where: "organiser = me" }))[0];

  const ann = await visit(`${url}/calendar?view=day&date=2027-01-05`, { as: "ann", refusals: [409] });
  const column = (room: number) => ann.locator(`[data-resource="${room}"]`);
  const talk = ann.getByRole("link", { name: /^Talk,/ });
  await ann.getByRole("link", { name: /^Inspection,/ }).waitFor();
  await drag(ann, await hourIn(column(hall.id), 10.1), await hourIn(column(hall.id), 11.4));
  await ann.getByLabel("Title").fill("Talk");
  await ann.getByLabel("Title").press("Enter");
  await ann.waitForURL(/\/bookings\/\d+$/);
  await expectText(ann.getByRole("main"), "Requested", "€90.00");

  const fin = await visit(`${url}/requests`, { as: "fin" });
  const confirmed = fin.getByRole("region", { name: "Confirmed" });
  await drag(fin, await pointIn(fin.locator(".board-card", { hasText: "Talk" })), await pointIn(confirmed));
  await expect.poll(stored).toMatchObject({ state: "Confirmed" });

  await ann.goto("/calendar?view=day&date=2027-01-05");
  await drag(ann, await pointIn(talk), await hourIn(column(library.id), 10.75));
  await expectText(ann.getByRole("alert"), "The Library is already booked at that time.");
  await drag(ann, await hourIn(column(hall.id), 10.75), await hourIn(column(hall.id), 14.75));
  await expect.poll(stored).toMatchObject({ state: "Requested", starts: "2027-01-05T14:00:00.000Z" });

  // Nobody has reloaded the board.
  await expectText(fin.getByRole("region", { name: "Requested" }), "Talk", "14:00");
  await fin.goto("/usage");
  await fin.getByRole("link", { name: "To approve: 1" }).click();
  await expectText(fin.getByRole("table"), "Talk");
});

test("the demo's calendar, board, dashboard and calls are accessible, light and dark, wide and narrow", async () => {
  const page = await visit(`${await serveDemo(example("rooms"))}/calendar`, { as: "ida" });
  for (const view of ["Week", "Month", "Day"]) {
    await page.getByRole("button", { name: view, exact: true }).click();
    await page.locator(".calendar-entry").first().waitFor();
    await expectGoodLooks(page, `calendar-${view.toLowerCase()}`);
  }

  await page.getByRole("link", { name: "Requests" }).click();
  await page.getByRole("link", { name: "Hack night" }).waitFor();
  await expectGoodLooks(page, "board");

  await page.goto("/usage");
  await page
    .getByRole("link", { name: /^Week of/ })
    .first()
    .waitFor();
  await expectGoodLooks(page, "dashboard");

  await page.getByRole("link", { name: "Calls" }).click();
  await page.getByText("Ben Osei asks for the Main Hall").click();
  await expectText(page.locator("main details[open]"), "fin@example.com", "Founders breakfast", "Not sent");
  await expectGoodLooks(page, "calls");
}, 240_000);
