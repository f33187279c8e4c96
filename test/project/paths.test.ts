import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const root = join(import.meta.dirname, "../..");
const read = (page) => readFileSync(join(root, page), "utf8");

test.each(["docs/contributing/architecture.md", "CONTRIBUTING.md"])("%s names only paths that exist", (page) => {
  const named = [...read(page).matchAll(/`((?:src|test)\/[\w./-]*|[\w-]+\/[\w./-]+\.tsx?)`/g)].map(([, path]) => path);
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((path) => ![path, `src/${path}`].some((one) => existsSync(join(root, one))))).toEqual([]);
});

test("the map has every layer", () => {
  const map = read("docs/contributing/architecture.md");
  expect(readdirSync(join(root, "src")).filter((layer) => !map.includes(`\`src/${layer}/\``))).toEqual([]);
});
