import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");

/** A code is the `code` of a problem, or what follows the span in the type checker's `fail`. */
function codesIn(folder: string): string[] {
  const files = readdirSync(join(root, folder), { recursive: true, encoding: "utf8" }).filter((file) =>
    file.endsWith(".ts"),
  );
  const text = files.map((file) => readFileSync(join(root, folder, file), "utf8")).join("\n");
  const places = text.match(/\bcode: (?!string)[^,]*,|\.fail\(\s*[^"{]*?,\s*"[a-z-]+"/g) ?? [];
  return places.flatMap((place) => [...place.matchAll(/"([a-z-]+)"/g)].map(([, code = ""]) => code));
}

test("docs/diagnostics.md has a line for each code, and for no other", () => {
  const documented = readFileSync(join(root, "docs/diagnostics.md"), "utf8").match(/(?<=^\| `)[a-z-]+(?=`)/gm) ?? [];
  const raised = new Set(["src/compiler", "src/expr", "src/analysis"].flatMap(codesIn));
  expect(documented.toSorted()).toEqual([...raised].sort());
});
