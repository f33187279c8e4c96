import { expect, test } from "vitest";
import { ninefold } from "../support/command-line.ts";

const explain = (...options: string[]) => ninefold(["check", "examples/expenses.md", "--explain", ...options]);

test("--explain gives each screen's SQL and plan, for each role", async () => {
  const { screens } = JSON.parse((await explain("--json")).stdout);
  expect(new Set(screens.map(({ route }) => route)).size).toBeGreaterThan(2);
  for (const { role, statements } of screens) {
    expect(role).not.toBe("");
    expect(statements[0]).toEqual({
      sql: expect.stringMatching(/^SELECT /),
      plan: expect.arrayContaining([expect.stringMatching(/^(SEARCH|SCAN) /)]),
    });
  }
});

test("--explain takes one route, and names the others for one that is not there", async () => {
  const { stdout } = await explain("/claims/:id");
  expect(stdout).toMatch(/^\/claims\/:id: .*, as \w+\n\n {2}SELECT .*\n {4}SEARCH \w+ USING INTEGER PRIMARY KEY/);
  expect(await explain("/nowhere")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/\/nowhere.*\/claims\/:id/),
  });
});
