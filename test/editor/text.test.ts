import { chmod, lstat, readdir, readFile, stat, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { formatted } from "../../src/authoring/format.ts";
import { SpecificationFile } from "../../src/host/saved-file.ts";
import { combined } from "../../src/ui/editor/changes.ts";
import { specificationFile } from "../support/command-line.ts";

const utf16 = (text: string): Buffer => Buffer.from(`\uFEFF${text}`, "utf16le");

test.each([
  ["LF", "# A\n\nb\n", "# A\n\nné\nb\n"],
  ["CRLF", "# A\r\n\r\nb\r\n", "# A\r\n\r\nné\r\nb\r\n"],
  ["CR", "# A\r\rb\r", "# A\r\rné\rb\r"],
  ["mixed endings", "# A\r\n\r\nb\n", "# A\r\n\r\nné\r\nb\n"],
  ["a byte-order mark", "\uFEFF# A\n\nb\n", "\uFEFF# A\n\nné\nb\n"],
  ["UTF-16LE", utf16("# A\r\n\r\nb\r\n"), utf16("# A\r\n\r\nné\r\nb\r\n")],
  ["UTF-16BE", utf16("# A\n\nb\n").swap16(), utf16("# A\n\nné\nb\n").swap16()],
])("a save keeps %s", async (_, before, after) => {
  const path = await specificationFile("");
  await writeFile(path, before);
  const file = await SpecificationFile.read(path);
  expect(file.saved.text).toBe("# A\n\nb\n");
  const written = await file.replaceWith("# A\n\nné\nb\n");
  expect(await readFile(path)).toEqual(Buffer.from(after));
  expect(written?.saved).toEqual((await SpecificationFile.read(path)).saved);
});

test("a save keeps the mode and a link, replaces the file whole, and leaves nothing else", async () => {
  const path = await specificationFile("# A\n");
  const link = join(dirname(path), "link.md");
  await chmod(path, 0o640);
  await symlink(path, link);
  const before = await stat(path);
  await (await SpecificationFile.read(link)).replaceWith("# B\n");
  const after = await stat(path);
  expect([after.mode, after.ino === before.ino, await readFile(path, "utf8")]).toEqual([before.mode, false, "# B\n"]);
  expect((await lstat(link)).isSymbolicLink()).toBe(true);
  expect(await readdir(dirname(path))).toEqual(["app.md", "link.md"]);
});

test("a change that comes while a save is being prepared stays", async () => {
  const path = await specificationFile("# A\n");
  const file = await SpecificationFile.read(path);
  await writeFile(path, "# Theirs\n");
  expect(await file.replaceWith("# Ours\n")).toBeUndefined();
  expect([await readFile(path, "utf8"), await readdir(dirname(path))]).toEqual(["# Theirs\n", ["app.md"]]);
});

test.each([
  ["apart", "A b c d e", "a b c d E f", "A b c d E f"],
  ["alike", "a B c d e", "a B c d e f", "a B c d e f"],
  ["on one line", "a b X d e", "a b Y d e", "a b X Y d e"],
  ["to a line that the other removed", "a e", "a b Y d e", "a Y e"],
])("changes that are %s are combined, and none is lost", (_, theirs, ours, both) => {
  const lines = (words: string): string => words.replaceAll(" ", "\n");
  expect(combined(lines("a b c d e"), lines(theirs), lines(ours))).toBe(lines(both));
});

test("a table that both have padded anew is combined row by row", () => {
  const table = (...cells: string[]): string =>
    formatted(["|Field|", "|-|", ...cells.map((cell) => `|${cell}|`)].join("\n"));
  const both = combined(table("a", "b", "c"), table("a longer one", "b", "c"), table("a", "b", "the longest of all"));
  expect(formatted(both)).toBe(table("a longer one", "b", "the longest of all"));
});
