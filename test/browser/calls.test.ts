import { expect, test } from "vitest";
import { Outbox } from "../../src/runtime/calls/outbox.ts";
import { startTimers } from "../../src/runtime/timers/scheduler.ts";
import { SHOP } from "../calls/shop.ts";
import { cleanUpLater } from "../support/databases.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks } from "./support/looks.ts";
import { serveWith } from "./support/sites.ts";

test("a notification rings the bell and leads to its record, and an Admin sets a parked timer going", async () => {
  const { app, url, people, create, act, update, read } = await serveWith(SHOP, { ann: ["Admin"] });
  for (const loop of [new Outbox(app, { couriers: {}, publicUrl: url }), startTimers(app)])
    cleanUpLater(() => loop.stop());
  const { ann } = people;
  const page = await visit(url, { as: "ann" });
  await page.getByRole("button", { name: "Notifications", exact: true }).waitFor();

  const { id } = await create(ann, "Order", {
    title: "<b>Sale</b>",
    buyer: ann.user,
    closed: true,
    due_at: "2020-01-01T00:00Z",
  });
  await act(ann, "Order", id, "alert");
  await page.getByRole("button", { name: "Notifications, 1 unread" }).click();
  await page.getByRole("link", { name: /Look at <b>Sale<\/b>/ }).click();
  await page.getByRole("heading", { name: "<b>Sale</b>" }).waitFor();
  await page.getByRole("button", { name: "Notifications", exact: true }).waitFor();

  await act(ann, "Order", id, "alert");
  await page.getByRole("link", { name: "Calls" }).click();
  await page.getByRole("button", { name: "Timers" }).click();
  await page.getByText("Parked").click();
  await page.getByRole("button", { name: "Notifications, 1 unread" }).click();
  await expectGoodLooks(page, "timers");

  await update(ann, "Order", id, { closed: false });
  await page.getByRole("button", { name: "Try again" }).click();
  await expect.poll(async () => (await read(ann, "Order", id))?.log, { timeout: 20_000 }).toBe("ring ");
});
