import { readFile, writeFile } from "node:fs/promises";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { ADA, ALL_OPEN, run } from "../editor/support.ts";
import { specificationFile } from "../support/command-line.ts";
import { OFFLINE, visit } from "./support/browser.ts";
import { expectGoodLooks, expectText } from "./support/looks.ts";
import { button, field, heading, link } from "./support/steps.ts";

const SLOW = { timeout: 240_000 };

/** Sets up the first Admin, and follows the home page to the editor. */
async function openEditor(source: string): Promise<{ page: Page; app: FrameLocator; path: string }> {
  const path = await specificationFile(source);
  // The application may ask for a field or an entity in the instant in which a save renames it.
  const page = await visit((await run(path, "--watch")).setup, { refusals: [OFFLINE, 400, 404, 422] });
  page.setDefaultTimeout(30_000);
  await field(page, "Name").fill(ADA.name);
  await field(page, "Email").fill(ADA.email);
  await field(page, "Password").fill(ADA.password);
  await button(page, "Create account").click();
  await link(page, source === ALL_OPEN ? "Open the editor" : "Editor").click();
  return { page, app: page.frameLocator("iframe"), path };
}

const choose = (page: Page, section: string): Promise<void> => button(page, new RegExp(`^${section} ?,`)).click();
const results = (page: Page): Locator => page.getByRole("region", { name: "Results" });
const saveState = (page: Page, state: string): Promise<void> => page.getByText(state, { exact: true }).waitFor();
const expectInApp = (app: FrameLocator, text: string): Promise<void> => app.getByText(text).first().waitFor();

async function save(page: Page): Promise<void> {
  await button(page, "Save").click();
  await saveState(page, "Saved");
}

async function addSample(page: Page, section: string): Promise<void> {
  await choose(page, section);
  await button(page, "Add sample").click();
  await save(page);
}

const goTo = (page: Page, path: string): Promise<unknown> =>
  page.frames()[1]?.goto(new URL(path, page.url()).href) ?? Promise.reject();

test(
  "nine open sections become an application with states, a rule, two roles and a notification, and a rename loses nothing",
  SLOW,
  async () => {
    const { page, app, path } = await openEditor(ALL_OPEN);
    await expectText(page.getByRole("region", { name: "Sample" }), "The entity Task", "| title");
    await addSample(page, "States");
    await app.getByRole("link", { name: "New task" }).click();
    await app.getByLabel("Title").fill("Mend the roof");
    await app.getByLabel("Details").fill("Before the rain");
    await app.getByRole("button", { name: "Create" }).click();
    await app.getByRole("heading", { name: "Mend the roof" }).waitFor();
    for (const section of ["Permissions", "Calls", "Rules"]) await addSample(page, section);

    await choose(page, "Entities");
    await field(page, "Field, row 2").fill("description");
    await button(page, "Save").click();
    const plan = page.getByRole("dialog", { name: "Saving would lose data" });
    await expectText(plan, "Task.details is gone", "Before the rain");
    expect(await readFile(path, "utf8")).toContain("| details");
    await button(plan, /^Add was details/).click();
    await saveState(page, "Saved");
    await expectInApp(app, "Description");
    await expectInApp(app, "Before the rain");
    await expectGoodLooks(page, "editor-grids");

    await app.getByRole("button", { name: "Start", exact: true }).click();
    await app.locator("[aria-current=step]", { hasText: "Started" }).waitFor();
    await app.getByRole("button", { name: "Remind", exact: true }).click();
    await app.getByRole("button", { name: /^Notifications.*1/ }).click();
    await expectInApp(app, "Please look at Mend the roof");

    await button(page, "Task").click();
    await page.keyboard.press("End");
    await page.keyboard.press("F2");
    await field(page, "New name").fill("Job");
    await button(page, "Rename").click();
    await saveState(page, "Not saved");
    await save(page);
    await expect.poll(() => page.frames()[1]?.url(), { timeout: 30_000 }).toContain("/records/job/1");
    await app.getByRole("heading", { name: "Mend the roof" }).waitFor();
    await goTo(page, "/records/job/new");
    await app.getByLabel("Title").fill("long ".repeat(20));
    await app.getByRole("button", { name: "Create" }).click();
    await expectInApp(app, "Keep it to 80 characters.");
    expect(await readFile(path, "utf8")).toMatch(/\| Staff +\| +\|\n\| Manager +\| Staff +\|/);
  },
);

const NOTES = `# Notes

## Entities

### Note

| Field | Type |
|---|---|
| body | text |
| size | integer |

## Permissions

| Role |
|---|
| Writer |

| Role | May | Entity |
|---|---|---|
| Writer | read, create, update | Note |

| Never | Entity |
|---|---|
| delete | Note |

## Examples

### A visitor reads

| As | Do |
|---|---|
| anyone | list Note |
`;

test(
  "the author is offered the role that they lack, sees results and completions, and drops a spreadsheet",
  SLOW,
  async () => {
    const { page, app, path } = await openEditor(NOTES);
    await expectInApp(app, "you lack the role Writer");
    await button(results(page), "Promises 1/1").click();
    await expectText(results(page), "Proven: never delete · Note");
    await button(results(page), "Examples 0/1").click();
    await expectText(results(page), "Failed: A visitor reads", "NOT_SIGNED_IN");
    await app.getByRole("button", { name: "Give me the role Writer" }).click();
    await app.getByRole("link", { name: "New note" }).waitFor();

    await button(results(page), /^Problems/).click();
    await button(page, "Add row").click();
    await page.keyboard.type("kept");
    await page.keyboard.press("Tab");
    await page.keyboard.type("boo");
    await page.locator("[aria-label='Type, row 3'][aria-invalid=true]").waitFor();
    await page.getByRole("option", { name: "boolean" }).click();
    await results(page).getByText("Nothing is wrong.").waitFor();
    await field(page, "Add column").selectOption("Default");
    await field(page, "Default, row 2").fill("USUAL_SIZE");
    await button(results(page), /^Add the constant USUAL_SIZE/).click();
    await results(page).getByText("Nothing is wrong.").waitFor();
    await field(page, "Name of a new entity").fill("tag");
    await button(page, "Add entity").click();
    await button(page, "Tag").waitFor();
    await choose(page, "Rules");
    await field(page, "Add table").selectOption("Rules");
    await page.keyboard.type("Tag");
    await field(page, "Rule, row 1").fill("length(name) < 20");
    await choose(page, "Entities");
    await button(page, "Text").click();
    await page.getByText("| kept ").click({ position: { x: 30, y: 10 } });
    await page.keyboard.press("F2");
    await field(page, "New name").fill("pinned");
    await button(page, "Rename").click();
    await page.getByText("| pinned ").click();
    await page.keyboard.press("End");
    await page.keyboard.type("\n| due | datet");
    await page.getByRole("option", { name: "datetime" }).click();
    await page.keyboard.type(" | | |");
    await expectGoodLooks(page, "editor-text");
    await page.keyboard.press("ControlOrMeta+S");
    await saveState(page, "Saved");

    const dataTransfer = await page.evaluateHandle(
      `(() => { const held = new DataTransfer(); held.items.add(new File(["Name,Born\\nAda,1815-12-10\\nAlan,1912-06-23\\n"], "authors.csv")); return held; })()`,
    );
    await page.dispatchEvent("main", "drop", { dataTransfer });
    await expectText(page.getByRole("dialog", { name: "Add authors.csv" }), "Author", "Born born date");
    await button(page, "Add with its rows").click();
    await page.getByText("Added Author, with 2 rows.").waitFor();
    await expectInApp(app, "Alan");
    await expectText(field(page, "Specification"), "### Author", "| due | datetime |", "was kept");
    expect(await readFile(path, "utf8")).toMatch(/\| Tag +\| length\(name\) < 20 \|/);
  },
);

test(
  "unsaved text outlasts a reload, a lost connection and a change on disk, and a loss is agreed to in the browser",
  SLOW,
  async () => {
    const { page, path } = await openEditor(NOTES.replace("| Writer | read,", "| Admin, Writer | read,"));
    await page.request.post("/api/records/note", { data: { body: "Hello", size: 3 } });
    await writeFile(path, (await readFile(path, "utf8")).replace("# Notes", "# Jottings"));
    await heading(page, "Jottings").waitFor();

    await button(page, "Remove row 1").dblclick();
    expect(await field(page, "Field, row 1").inputValue()).toBe("size");
    await button(page, "Undo").click();
    await saveState(page, "Saved");

    await page.context().setOffline(true);
    await button(page, "Remove row 2").click();
    await button(page, "Save").click();
    await expectText(page.getByRole("alert"), "The server cannot be reached.");
    expect(await page.getByText("The server cannot be reached.").count()).toBe(1);
    await page.context().setOffline(false);
    await writeFile(path, (await readFile(path, "utf8")).replace("# Jottings", "# Diary"));
    await page.reload();
    await expectText(field(page, "The file on disk"), "# Diary", "| size | integer |");
    await expectText(field(page, "Your unsaved text"), "# Jottings");
    await expectGoodLooks(page, "editor-conflict");
    await button(page, "Combine both").click();

    await button(page, "Save").click();
    await button(page, "Save and lose these values").click();
    await saveState(page, "Saved");
    const saved = await readFile(path, "utf8");
    expect([saved.includes("# Diary"), saved.includes("size")]).toEqual([true, false]);
    const note = await (await page.request.get("/api/records/note/1")).json();
    expect([note.body, note.size]).toEqual(["Hello", undefined]);
  },
);
