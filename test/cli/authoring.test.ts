import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, test } from "vitest";
import { EFFECT_WORDS } from "../../src/compiler/effects/effects.ts";
import { TYPE_NAMES } from "../../src/compiler/entities/types.ts";
import { LAYOUTS } from "../../src/compiler/markdown/layouts.ts";
import { ninefold, specificationFile } from "../support/command-line.ts";

describe("fmt", () => {
  const ROUGH = "## Entities\r\n\r\n### Task\r\n\r\nField|Type\r\n-|-\r\ntitle|txet\r\n";
  const NEAT = "## Entities\r\n\r\n### Task\r\n\r\n| Field | Type |\r\n| ----- | ---- |\r\n| title | txet |\r\n";

  test("has nothing to do in the examples", async () => {
    const files = readdirSync("examples").filter((file) => file.endsWith(".md"));
    expect(await ninefold(["fmt", "--check", ...files.map((file) => `examples/${file}`)])).toEqual({
      status: 0,
      stdout: "",
      stderr: "",
    });
  });

  test("--check names the file and writes nothing", async () => {
    const [rough, neat] = [await specificationFile(ROUGH), await specificationFile(NEAT)];
    expect(await ninefold(["fmt", "--check", neat, rough])).toMatchObject({
      status: 1,
      stdout: `${rough} is not formatted.\n`,
    });
    expect(readFileSync(rough, "utf8")).toBe(ROUGH);
    expect(await ninefold(["fmt", "--check", "--json", neat])).toMatchObject({ status: 0, stdout: '{"changed":[]}\n' });
  });

  test.each(["utf8", "utf16le"] as const)(
    "keeps %s, its mark, a link and the mode, despite errors",
    async (encoding) => {
      const path = await specificationFile("");
      writeFileSync(path, `\uFEFF${ROUGH}`, encoding);
      chmodSync(path, 0o640);
      symlinkSync(path, `${path}.link`);
      expect(await ninefold(["fmt", `${path}.link`])).toMatchObject({ status: 0, stdout: `Formatted ${path}.link.\n` });
      expect(readFileSync(path, encoding)).toBe(`\uFEFF${NEAT}`);
      expect([lstatSync(`${path}.link`).isSymbolicLink(), statSync(path).mode & 0o777]).toEqual([true, 0o640]);
      expect(readdirSync(dirname(path))).toHaveLength(2);
    },
  );

  test("goes on after a file that it cannot take, and leaves that whole", async () => {
    const huge = ROUGH + "Prose.\n".repeat(700_000);
    const [large, rough] = [await specificationFile(huge), await specificationFile(ROUGH)];
    const { status, stderr } = await ninefold(["fmt", `${rough}.missing`, large, rough]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^Cannot read .*\n.* is larger than 2 MB\.\n$/)]);
    expect([statSync(large).size, readFileSync(rough, "utf8")]).toEqual([huge.length, NEAT]);
  });
});

describe("guide", () => {
  test("has every column, type and effect, in what an assistant can read at once", async () => {
    const { status, stdout } = await ninefold(["guide"]);
    expect(status).toBe(0);
    expect(stdout).toContain(readFileSync("docs/expressions.md", "utf8").trim());
    const words = [...LAYOUTS.flatMap(({ columns }) => columns), ...TYPE_NAMES, ...EFFECT_WORDS];
    expect(words.filter((word) => !new RegExp(`(?:\`|\\| )${word}\\b`).test(stdout))).toEqual([]);
    expect(stdout.match(/\S*[\p{L}\p{N}]\S*/gu)?.length).toBeLessThan(15_000);
  });

  test("prints the page that a link names, and nothing outside the manual", async () => {
    expect((await ninefold(["guide", "guests.md#ending-it"])).stdout).toBe(readFileSync("docs/guests.md", "utf8"));
    expect(await ninefold(["guide", "../README"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("guests"),
    });
  });
});

test("diff tells a changed constant once, and still fails on what it gives away", async () => {
  const before = readFileSync("test/lsp/depot.md", "utf8");
  const raised = before.replace("| LIMIT | 100 |", "| LIMIT | 200 |");
  const compare = async (after: string) => {
    const files = [await specificationFile(before), await specificationFile(after)];
    const { status, stdout } = await ninefold(["diff", ...files, "--json", "--fail-on-gain"]);
    return { status, ...JSON.parse(stdout) };
  };
  const data = ["The constant `LIMIT` is now 200 (was 100)."];
  expect(await compare(raised)).toMatchObject({
    status: 1,
    data,
    workflow: [],
    access: expect.arrayContaining([expect.objectContaining({ change: "gains", operation: "approve" })]),
  });
  expect(await compare(raised.replace("total <= LIMIT", "total < LIMIT"))).toMatchObject({
    data,
    workflow: [expect.stringContaining("The condition of `approve` is now `total < LIMIT`")],
  });
});
