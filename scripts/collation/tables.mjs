// Writes src/expr/collation/tables.json from ICU's own weights. `src/expr/collation/tables.ts` describes the file.
// Needs a C++ compiler, and ICU where pkg-config finds it. Tables of a new ICU make each database sort its texts again.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { root as project } from "../project.mjs";

const COMMON = 0x500;
const WITHOUT_CASE = 0x3f3f;

const output = (command, ...args) => execFileSync(command, args, { encoding: "utf8", maxBuffer: 2 ** 28 });
const hex = (digits) => Number.parseInt(digits, 16);
const digits = (number) => number.toString(36);

function printedWeights() {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-"));
  try {
    const flags = output("pkg-config", "--cflags", "--libs", "icu-i18n", "icu-uc").trim().split(/\s+/);
    output(
      "c++",
      "-std=c++17",
      join(project, "scripts/collation/weights.cpp"),
      ...flags,
      "-o",
      join(folder, "weights"),
    );
    return output(join(folder, "weights"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function parse(text) {
  const icu = { version: "", locales: new Map(), tables: [] };
  for (const line of text.split("\n")) {
    const [kind, first, ...rest] = line.split(" ");
    const table = icu.tables.at(-1);
    if (kind === "version") icu.version = first;
    else if (kind === "locale") icu.locales.set(first, rest[0]);
    else if (kind === "lead") table.leads.set(hex(first), hex(rest[0]));
    else if (kind === "table") {
      const [backwards, upperFirst, ignored] = rest.map(hex);
      icu.tables.push({ name: first, backwards, upperFirst, ignored, leads: new Map(), units: [] });
    } else if (kind === "unit") {
      table.units.push({ codes: first.split("-").map(hex), elements: rest.map((one) => one.split(".").map(hex)) });
    }
  }
  return icu;
}

const icu = parse(printedWeights());
const [root] = icu.tables;

const weightsAt = (level, tables) =>
  tables.flatMap(({ units }) => units.flatMap(({ elements }) => elements.map(level)));

/** Counts from 1, and 0 stays 0. */
function ranksOf(weights, placeOf = (weight) => weight) {
  const inOrder = [...new Set(weights)].filter(Boolean).sort((one, other) => placeOf(one) - placeOf(other));
  return new Map([0, ...inOrder].map((weight, rank) => [weight, rank]));
}

const secondaries = ranksOf(weightsAt(([, secondary]) => secondary, icu.tables));
const tertiaries = ranksOf(weightsAt(([, , tertiary]) => tertiary & WITHOUT_CASE, icu.tables));

/** A language may move its own script to the front, which ICU does by changing the first byte. */
function primariesOf(table) {
  const leads = [];
  for (let top = 0; top <= 0xffff; top++) leads[top] = table.leads.get(top) ?? leads[top - 1] ?? 0;
  const placeOf = (primary) => leads[primary >>> 16] * 2 ** 32 + primary;
  return ranksOf(
    weightsAt(([primary]) => primary, [root, table]),
    placeOf,
  );
}

const rootPrimaries = primariesOf(root);

function isPlain({ codes, elements }) {
  if (codes.length > 1 || codes[0] < 0x80 || elements.length !== 1) return false;
  const [[primary, secondary, tertiary]] = elements;
  return primary > 0 && secondary === COMMON && tertiary === COMMON;
}

const rootUnits = new Set(root.units.flatMap((unit) => (isPlain(unit) ? [] : String(unit.codes))));

/** Units are looked at first, so only a unit can replace one of the root's. */
const isLetter = (unit) => isPlain(unit) && !rootUnits.has(String(unit.codes));

function packed(table) {
  const primaries = primariesOf(table);
  const shifts = [];
  for (const [primary, rank] of rootPrimaries) {
    const shift = primaries.get(primary) - rank;
    if (shift !== (shifts.at(-1)?.[1] ?? 0)) shifts.push([rank, shift]);
  }
  const letters = table.units
    .filter(isLetter)
    .map(({ codes: [code], elements: [[primary]] }) => ({ code, rank: primaries.get(primary) }))
    .sort((one, other) => one.rank - other.rank)
    .map(({ code, rank }, at, all) => {
      const [step, distance] = [rank - (all[at - 1]?.rank ?? 0), code - (all[at - 1]?.code ?? 0)];
      return digits(distance) + (step === 1 ? "" : `.${digits(step)}`);
    });
  const element = ([primary, secondary, tertiary]) =>
    [primaries.get(primary), secondaries.get(secondary), tertiaries.get(tertiary & WITHOUT_CASE), tertiary >> 14]
      .map(digits)
      .join(".")
      .replace(/(\.0)+$/, "");
  const units = (areAscii) =>
    table.units
      .filter((unit) => !isLetter(unit) && unit.codes.every((code) => code < 0x80) === areAscii)
      .map(({ codes, elements }) => `${codes.map(digits).join("-")}=${elements.map(element)}`)
      .join(" ");
  const ignored = [...primaries].filter(([primary]) => primary <= table.ignored).at(-1)[1];
  return {
    backwards: table.backwards === 1,
    upperFirst: table.upperFirst === 1,
    // The root's lowest belongs to U+FFFE, which is no character.
    hasLowAccents:
      table !== root && weightsAt(([, secondary]) => secondary, [table]).some((one) => one > 0 && one < COMMON),
    ignored,
    shifts: shifts.map((pair) => pair.map(digits).join(".")).join(" "),
    letters: letters.join(" "),
    asciiUnits: units(true),
    units: units(false),
  };
}

/** A tag that names a region and no script gets the script that is usual there, as `zh-TW` does. */
function localeIndex() {
  const index = new Map();
  for (const [tag, table] of icu.locales) {
    const { language, script, region, baseName, collation } = new Intl.Locale(tag);
    const type = collation ? `-u-co-${collation}` : "";
    if (tag !== baseName + type) continue;
    index.set(tag, table);
    if (!script || !region) continue;
    const usual = new Intl.Locale(`${language}-${region}`).maximize().script;
    index.set(`${language}-${region}${type}`, icu.locales.get(`${language}-${usual}-${region}${type}`) ?? table);
  }
  // Every language offers these two, with the same table.
  return [...index].filter(([tag]) => !/-co-(emoji|eor)$/.test(tag) || tag.startsWith("en-u-"));
}

const locales = localeIndex().map(([tag, table]) => [tag.replace(/^en(?=-u-co-)/, "und"), table]);
const used = icu.tables.filter(({ name }) => locales.some(([, table]) => table === name));
const shared = (name) => name.replace(/^\w+(?=-u-co-(emoji|eor)$)/, "und");
const file = {
  version: icu.version,
  common: { secondary: secondaries.get(COMMON), tertiary: tertiaries.get(COMMON) },
  tertiaries: tertiaries.size,
  locales: Object.fromEntries(locales.map(([tag, table]) => [tag, shared(table)])),
  tables: Object.fromEntries(used.map((table) => [shared(table.name), packed(table)])),
};
writeFileSync(join(project, "src/expr/collation/tables.json"), `${JSON.stringify(file, null, 2)}\n`);
