import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { example } from "../support/examples.ts";
import { visit } from "./support/browser.ts";
import { expectText } from "./support/looks.ts";
import { serveWith } from "./support/sites.ts";
import { link } from "./support/steps.ts";

const PROJECTS = readFileSync(new URL("../http/projects.md", import.meta.url), "utf8");

/** Opens a page, and waits until its stream of events has. */
async function openLive(page: Page, path: string): Promise<void> {
  await Promise.all([page.waitForResponse("**/api/events"), page.goto(path)]);
}

test("a ticket that is handed to another team leaves the board", async () => {
  const { url, people, create, update, act } = await serveWith(example("helpdesk"), {
    sue: ["Supervisor"],
    al: ["Agent"],
  });
  await update(people.sue, "Team", 1, { agents: [people.al.user] });
  const back = await create(people.sue, "Team", { name: "Back" });
  const { id } = await create(people.sue, "Ticket", { subject: "Printer", description: "Jammed" });
  const page = await visit(url, { as: "al" });
  await openLive(page, "/queue");
  await page.locator(".board-card", { hasText: "Printer" }).waitFor();
  await act(people.sue, "Ticket", id, "hand_over", { team: back.id });
  await page.locator(".board-card").waitFor({ state: "detached" });
});

test("a record goes from every kind of screen when a membership ends, and comes back with the next", async () => {
  const { url, people, create, remove } = await serveWith(PROJECTS, { boss: ["Boss"], wim: ["Worker"] });
  const project = (await create(people.boss, "Project")).id;
  await create(people.boss, "Task", { project, title: "Fence", due: "2027-03-02" });
  const page = await visit(url, { as: "wim", refusals: [404] });
  const screens = [
    ["/tasks", "Fence"],
    ["/board", "Fence"],
    ["/due?date=2027-03-02", "Fence"],
    ["/records/task/1", "Fence"],
    ["/count", "1"],
  ] as const;
  for (const [path, text] of screens) {
    await openLive(page, path);
    const shown = page.getByRole("main").getByText(text, { exact: true }).first();
    const { id } = await create(people.boss, "Membership", { project, person: people.wim.user });
    await shown.waitFor();
    await remove(people.boss, "Membership", id);
    await shown.waitFor({ state: "detached" });
  }
});

test("a role that is removed takes its pages out of the navigation and off the screen", async () => {
  const cast = { boss: ["Boss", "Admin"], aud: ["Auditor", "Worker"] };
  const { url, people, create, update } = await serveWith(PROJECTS, cast);
  await create(people.boss, "Budget", { name: "Roof" });
  const page = await visit(url, { as: "aud", refusals: [403] });
  await openLive(page, "/budgets");
  await link(page, "Roof").waitFor();
  await update(people.boss, "User", people.aud.user, { roles: ["Worker"] });
  await expectText(page.getByRole("main"), "Not found");
  expect(await link(page, "Budgets").or(link(page, "Roof")).count()).toBe(0);
});
