import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { APPLICATION } from "../../src/engine/context/caller.ts";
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
| genre | Genre | |

### Genre

| Field | Type |
|---|---|
| name | text |
`;

async function openImport(...titles: string[]) {
  const site = await serveWith(SPEC, { ida: ["Admin"] });
  for (const title of titles) await site.create(APPLICATION, "Book", { title });
  const page = await visit(`${site.url}/records/book`, { as: "ida" });
  const dialog = page.getByRole("dialog");
  const choose = (text: string | Buffer) =>
    dialog
      .locator("input[type=file]")
      .setInputFiles({ name: "books.csv", mimeType: "text/csv", buffer: Buffer.from(text) });
  await page.getByRole("button", { name: "Import" }).click();
  return { ...site, page, dialog, choose };
}

test("a file is matched, asked about and imported, and the view is exported", async () => {
  const { page, dialog, choose, list } = await openImport();
  await choose("Title;Cost;Bought on;Keeper\nEmma;12,50 $;01/02/2026;ida\nUlysses;8,00 $;03/04/2026;IDA@example.com\n");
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
  await page.getByRole("menuitem", { name: "CSV" }).click();
  const file = await readFile(await (await download).path(), "utf8");
  expect(file).toBe("\ufeffTitle,Price,Bought on,Keeper,Genre\r\nEmma,12.50,2026-02-01,ida,\r\n");

  await page.getByRole("button", { name: "Import" }).click();
  await choose(file.replace("12.50", "13.00"));
  await expectText(dialog, "Another book already has the same title.");
  await dialog.getByLabel("Existing records").selectOption("title");
  await expectText(dialog, "0 new, 1 changed, 0 unchanged.");
  await dialog.getByRole("button", { name: "Import 1 row" }).click();
  await expectText(page.getByRole("table"), "$13.00");
});

test("the encoding and the header can be changed, lookup records are created on request, and doubles are warned of", async () => {
  const { page, dialog, choose, list } = await openImport("Emma");
  await choose(iconv.encode("Emma;Crime\nMałgorzata;Crime\n", "windows-1250"));
  await dialog.getByLabel("Character encoding").selectOption("windows-1250");
  await expectText(dialog, "Małgorzata");
  await dialog.getByLabel("Header", { exact: true }).selectOption("0");
  await dialog.getByLabel("Field for “#1”").selectOption("title");
  await dialog.getByLabel("Field for “#2”").selectOption("genre");
  await dialog.getByLabel("Create the missing records for Genre").check();
  await dialog.getByLabel("Existing records").selectOption("title");
  await expectText(dialog, "1 new, 1 changed", "1 new genre record comes with the rows: “Crime”.");
  await expectGoodLooks(page, "import-choices");
  expect(await list(APPLICATION, "Genre")).toEqual([]);
  await dialog.getByRole("button", { name: "Import 2 rows" }).click();
  await dialog.waitFor({ state: "detached" });
  expect(await list(APPLICATION, "Book")).toMatchObject([{ genre: 1 }, { title: "Małgorzata", genre: 1 }]);

  await page.goto(page.url().replace(/book.*/, "genre"));
  await page.getByRole("button", { name: "Import" }).click();
  await choose("Name\nPoetry\ncrime\n");
  await expectText(dialog, "1 row seems to exist already", "the same name as row 3");
});

test("choices are kept for the mended file, wherever its columns stand", async () => {
  const { dialog, choose, list } = await openImport("Emma");
  await choose("Title;Cost;Bought on\nEmma;twelve;01/02/2026\n");
  await dialog.getByLabel("Field for “Cost”").selectOption("price");
  await dialog.getByLabel("Order in dates").selectOption("dmy");
  await dialog.getByLabel("Existing records").selectOption("title");
  await expectText(dialog, "Row 2, Cost");
  await choose("Cost;Shelf;Bought on;Title\n12;A;01/02/2026;Emma\n");
  await expectText(dialog, "0 new, 1 changed, 0 unchanged.");
  await dialog.getByRole("button", { name: "Import 1 row" }).click();
  await dialog.waitFor({ state: "detached" });
  expect(await list(APPLICATION, "Book")).toMatchObject([{ title: "Emma", price: "12.00", bought_on: "2026-02-01" }]);
});

test("Cancel stops an import that shows its progress, and stores nothing", async () => {
  const { app, page, dialog, choose, list } = await openImport("Emma");
  await choose("Title\nUlysses\nDubliners\nExiles\n");
  await expectText(dialog, "Every row has passed the checks.");
  // The import waits in its third row until it has been told to stop.
  const told = page.waitForRequest("**/cancel").then(() => sleep(200));
  const { transaction } = app.database;
  let rows = 0;
  app.database.transaction = (work, locks) =>
    transaction(
      (inner) =>
        work({
          nextId: async (entity) => (++rows === 3 ? told.then(() => inner.nextId(entity)) : inner.nextId(entity)),
          query: (text, values) => inner.query(text, values),
        }),
      locks,
    );
  await dialog.getByRole("button", { name: "Import 3 rows" }).click();
  await expectText(dialog, "Importing: 2 of 3 rows");
  await expectGoodLooks(page, "import-progress");
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expectText(page.locator("body"), "The import was cancelled. Nothing was stored.");
  expect(await list(APPLICATION, "Book")).toHaveLength(1);
});

test("an import that was stored before Cancel reached it is said to be so", async () => {
  const { page, dialog, choose, list } = await openImport("Emma");
  await choose("Title\nUlysses\n");
  // The server gets the request, but its answer is lost on the way.
  await page.route("**/api/import/book?*", (route) => route.fetch());
  await dialog.getByRole("button", { name: "Import 1 row" }).click();
  await expect.poll(() => list(APPLICATION, "Book"), { timeout: 30_000 }).toHaveLength(2);
  await dialog.getByRole("button", { name: "Cancel" }).click();
  await expectText(dialog, "had already finished, and was not undone: 1 row imported.");
});
