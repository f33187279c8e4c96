import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { analyse } from "../../src/analysis/analyse.ts";
import { formatted } from "../../src/authoring/format.ts";
import { outlineOf, type SectionName } from "../../src/authoring/outline.ts";
import { sampleFor } from "../../src/authoring/samples.ts";
import { SECTIONS } from "../../src/compiler/markdown/layouts.ts";
import { compileFile } from "../../src/host/specification.ts";
import { rolesHeld } from "../../src/model/lookup.ts";
import type { Model } from "../../src/model/model.ts";
import { appViewFor } from "../../src/protocol/app-view.ts";
import { ALL_OPEN } from "./support.ts";

const NAMES = Object.keys(SECTIONS) as SectionName[];

function modelOf(text: string, path = "app.md"): Model {
  const compilation = compileFile(text, path);
  if (!compilation.ok) throw new Error(`${JSON.stringify(compilation.diagnostics)}\n${text}`);
  return compilation.model;
}

function grown(model: Model, section: SectionName, path = "app.md"): Model | undefined {
  const sample = sampleFor(model, section, (text) => compileFile(text, path));
  return sample && modelOf(sample.text, path);
}

/** Each field that the first account may read, and each entity that it has a list of. */
function seenByAdmin(model: Model): string[] {
  const { entities, pages } = appViewFor(model, { roles: rolesHeld(model, ["Admin"]), account: null });
  return [
    ...entities.flatMap(({ name, fields }) =>
      fields.flatMap((field) => (field.readable ? `${name}.${field.name}` : [])),
    ),
    ...pages.flatMap(({ panels }) => panels.map(({ entity, shows }) => `${shows.kind} of ${entity}`)),
  ];
}

const orders = fc.shuffledSubarray(NAMES, { minLength: NAMES.length });

test.each([
  ["nine open sections", ALL_OPEN],
  ["a title alone", "# Blank"],
])("from %s, the samples compile in any order, and hide nothing from the author", (_, start) => {
  const property = fc.property(orders, fc.array(fc.constantFrom(...NAMES), { maxLength: 4 }), (order, again) => {
    let model = modelOf(start);
    for (const [step, section] of [...order, ...again].entries()) {
      const next = grown(model, section);
      if (step < order.length) expect(next, section).toBeDefined();
      if (next === undefined) continue;
      expect(next.open).not.toContain(SECTIONS[section].number);
      expect(seenByAdmin(next)).toEqual(expect.arrayContaining(seenByAdmin(model)));
      for (const name of next.entities.keys())
        if (name !== "User") expect(seenByAdmin(next)).toContain(`list of ${name}`);
      const { sections } = outlineOf(next.source);
      expect(sections.slice(0, 9).flatMap(({ kind, isOpen }) => (isOpen ? kind.number : []))).toEqual(next.open);
      model = next;
    }
    expect(model.open).toEqual([]);
    expect(model.source).not.toContain("not shown");
    expect(formatted(model.source)).toBe(model.source);
    const lines = outlineOf(model.source).sections.map(({ heading }) => heading?.span.start ?? -1);
    expect(lines).toEqual(lines.toSorted((one, other) => one - other));
  });
  fc.assert(property, { seed: 20, numRuns: 8 });
});

test("together they earn no warning", async () => {
  for (const order of [NAMES, NAMES.toReversed()]) {
    const model = order.reduce((before, section) => grown(before, section) ?? before, modelOf(ALL_OPEN));
    expect([compileFile(model.source, "app.md").diagnostics, (await analyse(model)).diagnostics]).toEqual([[], []]);
  }
});

test("a sample is about what is there, under names that are free, and leaves the rest as it was written", () => {
  const start = `# Shop

## Entities

### Staff (was Clerk)

People <!-- ours --> who sell.

Field | Type
:-- | --:
due_on | integer <!-- days -->
| rank | integer | <!-- after the row -->

### Note

| Field | Type |
|---|---|
| state | long text |

## Rules

Nothing is too long.
## Appendix
Kept.`;
  const model = NAMES.reduce((before, section) => grown(before, section) ?? before, modelOf(start));
  expect([...model.entities.keys()].sort()).toEqual(["Note", "Note2", "Staff", "User"]);
  expect([...model.roles.keys()]).toEqual(expect.arrayContaining(["Staff2", "Manager"]));
  expect([...(model.entities.get("Staff")?.fields.keys() ?? [])]).toEqual(
    expect.arrayContaining(["due_on_2", "remark", "state"]),
  );
  for (const kept of [
    "People <!-- ours --> who sell.",
    "integer <!-- days -->",
    "<!-- after the row -->",
    "Nothing is too long.",
    "## Appendix\nKept.",
    "| :---",
  ]) {
    expect(model.source).toContain(kept);
  }
});

test.each(["expenses.md"])("%s has a sample for each section that declares something", (name) => {
  const path = `examples/${name}`;
  const model = modelOf(readFileSync(path, "utf8"), path);
  for (const section of NAMES.slice(2, 9)) expect(grown(model, section, path), section).toBeDefined();
});
