import { expect, test } from "vitest";
import { table, under } from "../compiler/specification.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";

const SOURCE = [
  under(
    "## Entities",
    under("### Note", table("Field | Type | Options", "title | text | required, unique", "shared | boolean | ")),
  ),
  under(
    "## States",
    under(
      "### Note",
      table(
        "Action | From | To | Who | When",
        "create | | Open | | ",
        "close | Open | Shown (final) | Member | shared",
        "close | Open | Closed (final) | Member | ",
        "expire | Open | Closed | after 1 day | ",
      ),
    ),
  ),
  under("## Rules", table("Entity | Rule", "Note | length(title) > 1", "Note | length(title) < 99")),
  under(
    "## Permissions",
    table(
      "Role | May | Entity | Fields | Where",
      "Member | all | Note | | created_by = me",
      "Member | read | Note | | shared",
      "Member | update | Note | shared | ",
      "Anyone | read | Note | title | state = Closed",
    ),
  ),
  under(
    "## Examples",
    under("### People", table("Person", "ann")),
    under(
      "### Given",
      table(
        "As | Do | With | Expect",
        'ann | create Note as note | title = "One" | ',
        'ann | update note | title = "x" | RULE_BROKEN',
      ),
    ),
    under("### Closing", table("As | Do", "ann | read note", "ann | close note")),
    under("### Expiring", table("As | Do | Expect", " | wait 2 days | ", "anyone | list Note | count = 1")),
  ),
].join("\n");

const lineOf = (text: string): number => SOURCE.split("\n").findIndex((line) => line.includes(text)) + 1;
const missed = (row: string, text: string) => ({ line: lineOf(row), entity: "Note", text });

test("--coverage lists what none of the examples exercises", async () => {
  const path = await specificationFile(SOURCE);
  const [json, plain] = await Promise.all([
    ninefold(["test", path, "--coverage", "--json"]),
    ninefold(["test", path, "--coverage"]),
  ]);
  expect(JSON.parse(json.stdout)).toMatchObject({
    passed: 2,
    coverage: {
      transitions: { total: 4, covered: 3, missed: [missed("Shown", "close from Open to Shown")] },
      rules: {
        total: 3,
        covered: 1,
        missed: [missed("unique", "unique(title)"), missed("< 99", "length(title) < 99")],
      },
      grants: {
        total: 7,
        covered: 4,
        missed: [
          missed("| all |", "Member may delete"),
          missed("Member | read", "Member may read"),
          missed("Member | update", "Member may update"),
        ],
      },
    },
  });
  expect(plain.status).toBe(0);
  expect(plain.stdout).toContain(
    `3 of 4 transitions exercised. No example takes:\n      ${path}:${lineOf("Shown")}  Note: close`,
  );
  expect(plain.stdout).toMatch(/2 passed, 0 failed\n$/);
});
