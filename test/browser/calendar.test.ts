import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { PHONE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { holdRequests } from "./support/network.ts";
import { servePlanning } from "./support/planning.ts";
import { carry, drag, hourIn, pointIn } from "./support/pointer.ts";
import { serveWith } from "./support/sites.ts";

const entry = (page: Page, title: string): Locator => page.getByRole("link", { name: new RegExp(`^${title},`) });
const day = (page: Page, date: string): Locator => page.locator(`[data-day="${date}"]`);
const saved = (page: Page, text: RegExp): Promise<void> => page.locator(".toast", { hasText: text }).waitFor();

test("dragging moves, stretches and creates by TIME_ZONE's clocks, also on the day that they change", async () => {
  const { url, people, create, read } = await servePlanning();
  const meeting = (title: string, starts: string, ends: string) =>
    create(people.pia, "Meeting", { title, place: "Attic", starts, ends });
  const { id } = await meeting("Brunch", "2027-03-27T09:00:00Z", "2027-03-27T10:00:00Z");
  await meeting("Choir", "2027-03-24T09:00:00Z", "2027-03-24T11:00:00Z");
  const stored = () => read(people.pia, "Meeting", id);
  const page = await visit(`${url}/meetings?date=2027-03-27`, {
    as: "pia",
    timezoneId: "Pacific/Auckland",
    refusals: [409],
  });
  await expectText(entry(page, "Brunch"), "10:00–11:00");

  await drag(page, await pointIn(entry(page, "Brunch")), await hourIn(day(page, "2027-03-28"), 10.5));
  await saved(page, /28 Mar 2027, 10:00–11:00/);
  expect(await stored()).toMatchObject({ starts: "2027-03-28T08:00:00.000Z", ends: "2027-03-28T09:00:00.000Z" });

  const grip = await pointIn(entry(page, "Brunch").locator(".calendar-entry-grip"));
  await drag(page, grip, await hourIn(day(page, "2027-03-28"), 12.4));
  await saved(page, /10:00–12:30/);

  const before = { stored: await stored(), place: await pointIn(entry(page, "Brunch")) };
  await drag(page, before.place, await hourIn(day(page, "2027-03-24"), 11));
  await expectText(page.getByRole("alert"), "That place is taken then.");
  await expect.poll(() => pointIn(entry(page, "Brunch"))).toEqual(before.place);

  await carry(page, before.place, await hourIn(day(page, "2027-03-22"), 14));
  await page.keyboard.press("Escape");
  await page.mouse.up();
  expect(await stored()).toEqual(before.stored);

  await page.getByRole("button", { name: /28 March 2027/ }).click();
  const cellar = page.locator('[data-resource="Cellar"]');
  await drag(page, await hourIn(page.locator('[data-resource="Attic"]'), 11), await hourIn(cellar, 11));
  await expect.poll(stored).toMatchObject({ place: "Cellar", starts: before.stored?.starts });

  await drag(page, await hourIn(cellar, 15.4), await hourIn(cellar, 14.1));
  await page.waitForURL(/\/new/);
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({
    starts: "2027-03-28T12:00:00.000Z",
    ends: "2027-03-28T13:30:00.000Z",
    place: "Cellar",
  });
});

test("a calendar by another record's field groups by it, and a drag changes only the date", async () => {
  const { url, people, create, read } = await servePlanning();
  const { id } = await create(people.pia, "Task", { title: "Gutter", due: "2027-03-02" });
  await create(people.hal, "Task", { title: "Fence", due: "2027-03-03" });
  const page = await visit(`${url}/due?view=week&date=2027-03-01`, { as: "pia" });

  const halsFriday = page.locator('[data-resource="hal"][data-day="2027-03-05"]');
  await drag(page, await pointIn(entry(page, "Gutter")), await pointIn(halsFriday));
  await saved(page, /Gutter: 5 Mar 2027/);
  expect(await read(people.pia, "Task", id)).toMatchObject({ due: "2027-03-05", owner: people.pia.user });

  await page.getByRole("button", { name: "hal", exact: true }).click();
  await expect.poll(() => page.locator(".calendar-entry").allInnerTexts()).toEqual(["Fence"]);
});

test("dates stay on their days west of UTC, include their last day, and move between people", async () => {
  const { url, people, create, read } = await servePlanning();
  const leave = (title: string, first: string, last: string) =>
    create(people.pia, "Leave", { title, person: people.pia.user, first, last });
  const { id } = await leave("Skiing", "2027-03-01", "2027-03-03");
  for (const title of ["One", "Two", "Three", "Four", "Five"]) await leave(title, "2027-03-24", "2027-03-24");
  const stored = () => read(people.pia, "Leave", id);
  const page = await visit(`${url}/leave?date=2027-03-01`, { as: "pia", timezoneId: "America/Los_Angeles" });

  const middle = await pointIn(entry(page, "Skiing"));
  expect(Math.abs(middle.x - (await pointIn(day(page, "2027-03-02"))).x)).toBeLessThan(5);
  await drag(page, middle, await pointIn(day(page, "2027-03-10")));
  await saved(page, /9\s*–\s*11 Mar 2027/);
  await drag(page, await pointIn(page.locator(".calendar-entry-grip").first()), await pointIn(day(page, "2027-03-16")));
  await saved(page, /9\s*–\s*16 Mar 2027/);
  expect(await stored()).toMatchObject({ first: "2027-03-09", last: "2027-03-16" });
  expect(await entry(page, "Skiing").count()).toBe(2);

  await page.getByRole("button", { name: "2 more" }).click();
  await expect.poll(() => page.locator(".calendar-entry").count()).toBe(5);

  await page.goto("/leave?view=week&date=2027-03-10");
  const from = await pointIn(entry(page, "Skiing"), 0.1);
  const { y } = await pointIn(page.locator(`[data-resource="${people.hal.user}"]`).first());
  await drag(page, from, { x: from.x, y });
  await saved(page, /Skiing/);
  expect(await stored()).toMatchObject({ person: people.hal.user, first: "2027-03-09", last: "2027-03-16" });
  await expectGoodLooks(page, "calendar-dates");
});

test("an entry keeps its length across a change of the clocks, and stays put if dropped off the grid", async () => {
  const { url, people, create, read } = await servePlanning();
  const times = { starts: "2027-03-27T00:00:00.000Z", ends: "2027-03-27T02:00:00.000Z" };
  const { id } = await create(people.pia, "Meeting", { title: "Vigil", place: "Attic", ...times });
  const page = await visit(`${url}/meetings?date=2027-03-27`, { as: "pia" });
  const stored = () => read(people.pia, "Meeting", id);
  await expectText(entry(page, "Vigil"), "01:00–03:00");

  for (const outside of [page.getByRole("heading", { level: 1 }), page.getByRole("button", { name: /24 March/ })]) {
    await carry(page, await pointIn(entry(page, "Vigil")), await hourIn(day(page, "2027-03-25"), 5));
    const { x, y } = await pointIn(outside);
    await page.mouse.move(x, y);
    await page.mouse.up();
  }
  await drag(page, await pointIn(entry(page, "Vigil")), await hourIn(day(page, "2027-03-28"), 2));
  await saved(page, /28 Mar 2027, 01:00–04:00/);
  expect(await stored()).toMatchObject({
    starts: "2027-03-28T00:00:00.000Z",
    ends: "2027-03-28T02:00:00.000Z",
    version: 2,
  });
});

test("quarters of an hour stand below each other, and a stretch can follow a move that is on its way", async () => {
  const { url, people, create, read } = await servePlanning();
  const meeting = (title: string, starts: string, ends: string) =>
    create(people.pia, "Meeting", {
      title,
      place: "Attic",
      starts: `2027-03-02T${starts}Z`,
      ends: `2027-03-02T${ends}Z`,
    });
  await meeting("First", "08:00:00", "08:15:00");
  await meeting("Second", "08:15:00", "08:30:00");
  const { id } = await meeting("Lunch", "10:00:00", "11:00:00");
  const page = await visit(`${url}/meetings?view=week&date=2027-03-02`, { as: "pia" });
  const [first, second] = [await entry(page, "First").boundingBox(), await entry(page, "Second").boundingBox()];
  expect(second?.x).toBe(first?.x);
  expect(Number(first?.y) + Number(first?.height)).toBeLessThanOrEqual(Number(second?.y));

  const release = await holdRequests(page, `**/api/records/meeting/${id}?*`);
  const grip = entry(page, "Lunch").locator(".calendar-entry-grip");
  await drag(page, await pointIn(entry(page, "Lunch")), await hourIn(day(page, "2027-03-03"), 11.5));
  await drag(page, await pointIn(grip), await hourIn(day(page, "2027-03-03"), 12.9));
  release();
  await saved(page, /3 Mar 2027, 11:00–13:00/);
  expect(await read(people.pia, "Meeting", id)).toMatchObject({
    starts: "2027-03-03T10:00:00.000Z",
    ends: "2027-03-03T12:00:00.000Z",
  });

  await page.setViewportSize(PHONE);
  const size = await grip.boundingBox();
  expect(Math.min(Number(size?.width), Number(size?.height))).toBeGreaterThanOrEqual(24);
});

test("only what one may change can be dragged, and a change of state that follows is announced", async () => {
  const cast = { fin: ["Facilities"], ria: ["Resident"], rex: ["Resident"] };
  const { url, people, create, act } = await serveWith(example("rooms"), cast);
  const room = await create(people.fin, "Room", { name: "Hall", seats: 9, hourly_rate: "8", needs_approval: true });
  for (const [name, date] of [
    ["ria", "2027-03-02"],
    ["rex", "2027-03-03"],
  ] as const) {
    const times = { starts: `${date}T10:00:00Z`, ends: `${date}T11:00:00Z` };
    const { id } = await create(people[name], "Booking", { title: name, room: room.id, people: 2, ...times });
    await act(people.fin, "Booking", id, "approve");
  }
  const page = await visit(`${url}/calendar?view=week&date=2027-03-02`, { as: "ria" });

  const theirs = await pointIn(entry(page, "rex"));
  await carry(page, theirs, { ...theirs, x: (await pointIn(day(page, "2027-03-05"))).x });
  expect(await page.locator("[data-drag-preview]").or(entry(page, "rex").locator(".calendar-entry-grip")).count()).toBe(
    0,
  );
  await page.mouse.up();

  const mine = await pointIn(entry(page, "ria"));
  await drag(page, mine, { ...mine, x: (await pointIn(day(page, "2027-03-04"))).x });
  await saved(page, /“ria” moved to Requested/);
});
