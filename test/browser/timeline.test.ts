import { test } from "vitest";
import { example } from "../support/examples.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveWith } from "./support/sites.ts";

test("a record's timeline tells of its parts, of an answer that nothing else keeps, and of an API token", async () => {
  const source = example("expenses").replace("else NO_LINES | |", "else NO_LINES | remark: text? |");
  const { url, people, create, update, act } = await serveWith(source, { eve: ["Employee", "Finance"] });
  const line = (description: string) => ({ description, category: "Travel", amount: "30" });
  const { id } = await create(people.eve, "Claim", { title: "Fair", lines: [line("Train"), line("Taxi")] });
  await update(people.eve, "Claim", id, {
    lines: [
      { id: 1, amount: "450" },
      { id: 2, _delete: true },
    ],
  });
  await act({ ...people.eve, token: "Travel agent" }, "Claim", id, "submit", { remark: "Booked late" });

  const page = await visit(`${url}/claims/${id}`, { as: "eve" });
  const steps = page.locator(".timeline > li");
  await expectText(steps.nth(0), "Submit", "Remark: Booked late", "eve · With the API token “Travel agent”");
  await expectText(steps.nth(1), "Deleted", "Line", "Taxi");
  await expectText(steps.nth(2), "Changed", "Line: Train", "€30.00 €450.00");
  await expectGoodLooks(page, "timeline-with-parts");
});
