import { expect, test } from "vitest";
import { compile } from "../../src/compiler/compile.ts";
import { renderDiagnostic } from "../../src/compiler/render.ts";
import { table, under } from "./specification.ts";

function shown(row: string, colour = false): string[] {
  const source = under("## Constants", table("Notes | Name | Value", row));
  return compile(source).diagnostics.flatMap((each) =>
    renderDiagnostic(each, source, "app.md", { colour }).split("\n"),
  );
}

test("the mark stands under the spot, after wide and combining characters", () => {
  const [heading, line, mark] = shown("注文😀e\u0301 | A | 1 + 数量");
  expect(heading).toMatch(/^app\.md:5:19: error: /);
  expect(line).toBe(" 5 │ | 注文😀e\u0301 | A | 1 + 数量 |");
  expect(mark).toBe(`   │ ${" ".repeat(20)}^^^^`);
});

test("a long row is cut to the part around the spot", () => {
  const [, line = "", mark = ""] = shown(`${"note ".repeat(99)}| A | WRONG${" + 1".repeat(99)}`);
  expect(line).toMatch(/^ 5 │ ….*WRONG.*…$/);
  expect(line.length).toBeLessThan(110);
  expect(mark.indexOf("^^^^^")).toBe(line.indexOf("WRONG"));
});

test("escape sequences reach the terminal only as Ninefold's own colours", () => {
  expect(shown("\u001b[2J | A | WRONG").join()).not.toContain("\u001b");
  expect(shown(" | A | WRONG", true).join()).toContain("\u001b[1;31merror");
});
