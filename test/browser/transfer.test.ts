import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { APPLICATION } from "../../src/runtime/caller.ts";
import { visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { serveWith } from "./support/sites.ts";

const SPEC = `# Library

## Entities

### Book

| Field | Type | Options |
|---|---|---|
| title | text | required, unique |
| price | money | |
| bought_on | date | |
| keeper | User | |
`;

test("a file is matched, asked about and imported, and the view is exported", async () => {
  const { url, list } = await serveWith(SPEC, { ida: ["Admin"] });
  const page = await visit(`${url}/records/book`, { as: "ida" });
  const dialog = page.getByRole("dialog");
  const choose = (text: string) =>
    dialog
      .locator("input[type=file]")
      .setInputFiles({ name: "books.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

  await page.getByRole("button", { name: "Import" }).click();
  await choose("Title;Cost;Bought on;Keeper\nEmma;12,50 €;01/02/2026;ida\nUlysses;8,00 €;03/04/2026;IDA@example.com\n");
  await expectText(dialog, "No field has this name", "Row 2, Bought on", "could be 2026-02-01 (day first)");
  expect(await dialog.getByRole("button", { name: "Import" }).isDisabled()).toBe(true);
  await expectGoodLooks(page, "import");
  await dialog.getByLabel("Field for “Cost”").selectOption("price");
  await dialog.getByLabel("Order in dates").selectOption("dmy");
  await expectText(dialog, "12.50 · 8.00", "2026-02-01 · 2026-04-03", "Every row has passed the checks.");
  expect(await list(APPLICATION, "Book")).toEqual([]);
  await dialog.getByRole("button", { name: "Import 2 rows" }).click();
  await expectText(page.getByRole("table"), "Emma", "$12.50", "Ulysses");

  await page.getByRole("searchbox").fill("emma");
  await page.getByRole("link", { name: "Ulysses" }).waitFor({ state: "detached" });
  await page.getByRole("button", { name: "Export" }).click();
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "CSV" }).click();
  const file = await readFile(await (await download).path(), "utf8");
  expect(file).toBe("\ufeffid,title,price,bought_on,keeper.name\r\n1,Emma,12.50,2026-02-01,ida\r\n");

  await page.getByRole("button", { name: "Import" }).click();
  await choose(file.replace("12.50", "13.00"));
  await expectText(dialog, "Another book already has the same title.");
  await dialog.getByLabel("Existing records").selectOption("id");
  await expectText(dialog, "0 new, 1 changed, 0 unchanged.");
  await dialog.getByRole("button", { name: "Import 1 row" }).click();
  await expectText(page.getByRole("table"), "$13.00");
});
