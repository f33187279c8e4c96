import data from "./tables.json" with { type: "json" };

// The weights of ICU, which is what `Intl.Collator` runs. They ship with Ninefold, because Node gives no sort keys and
// its own ICU changes with its version. `scripts/collation/tables.mjs` writes the file.

/** A language's differences from the root, which is a table too. Texts are lists of base 36 numbers, read on demand. */
interface PackedTable {
  /** Accents count from the end of the text, as in Canadian French. */
  readonly backwards: boolean;
  readonly upperFirst: boolean;
  /** Some accents sort before none, as the tones of pinyin do. */
  readonly hasLowAccents: boolean;
  /** Primaries up to this one do not count: spaces and punctuation, in Thai. */
  readonly ignored: number;
  /** `FROM.BY`: the root's primaries from this one on move by so much. */
  readonly shifts: string;
  /** `CODE.PRIMARY`, each as the distance from the last, for characters that have a primary and nothing unusual. */
  readonly letters: string;
  /** `CODE-CODE=ELEMENT,ELEMENT` for all other characters, and for those that count as one, such as Czech `ch`. */
  readonly units: string;
  /** The units that consist of ASCII. */
  readonly asciiUnits: string;
}

/** Ranks of the base letter, the accent and the variant, or 0 for none. The case is 0 for small and 2 for capital. */
export type Element = readonly [primary: number, secondary: number, tertiary: number, letterCase: number];

interface Layer {
  readonly packed: PackedTable;
  /** Where one of its primaries comes in the language's order. */
  placed(primary: number): number;
}

const TABLES: Readonly<Record<string, PackedTable>> = data.tables;
const LOCALES: Readonly<Record<string, string>> = data.locales;
const ROOT = "root";

export const ICU_VERSION: string = data.version;

/** The ranks that a plain small letter has. */
export const COMMON: { readonly secondary: number; readonly tertiary: number } = data.common;
export const TERTIARY_COUNT: number = data.tertiaries;

const LAST_LETTER = 0x1ffff;

/** From the most particular tag to the least, as `Intl.Collator` looks. An unknown collation type is passed over. */
export function tableNameOf({ language, script, region, collation }: Intl.Locale): string {
  const bases = [[script, region], [script], []].map((parts) => [language, ...parts.filter(Boolean)].join("-"));
  const typed = collation ? [...bases, "und"].map((base) => `${base}-u-co-${collation}`) : [];
  return [...typed, ...bases].map((tag) => LOCALES[tag]).find(Boolean) ?? ROOT;
}

const numbersIn = (text: string, separator = "."): number[] =>
  text.split(separator).map((digits) => Number.parseInt(digits, 36));

const itemsIn = (text: string, separator = " "): string[] => (text === "" ? [] : text.split(separator));

/** A table for ASCII is read in no time, so most processes never wait for all of Unicode. Both give the same weights. */
export type Repertoire = "ascii" | "unicode";

export class Table {
  readonly backwards: boolean;
  readonly upperFirst: boolean;
  readonly hasLowAccents: boolean;
  readonly ignored: number;
  /** The root, and then the language's own table if it has one. */
  readonly #layers: readonly Layer[];
  readonly #units = new Map<string, readonly [elements: string, layer: Layer]>();
  #letters: Int32Array | undefined;

  constructor(name: string, repertoire: Repertoire) {
    const [root, own] = [TABLES[ROOT], TABLES[name]];
    if (root === undefined || own === undefined) throw new Error(`There is no collation table ${name}`);
    this.backwards = own.backwards;
    this.upperFirst = own.upperFirst;
    this.hasLowAccents = own.hasLowAccents;
    this.ignored = own.ignored;
    const shifts = itemsIn(own.shifts).map((pair) => numbersIn(pair));
    const shifted = (primary: number) => primary + (shifts.findLast((shift) => Number(shift[0]) <= primary)?.[1] ?? 0);
    this.#layers = [...new Set([root, own])].map((packed) => ({ packed, placed: packed === own ? Number : shifted }));
    for (const layer of this.#layers) {
      const { asciiUnits, units } = layer.packed;
      for (const unit of [...itemsIn(asciiUnits), ...(repertoire === "unicode" ? itemsIn(units) : [])]) {
        const end = unit.indexOf("=");
        this.#units.set(String.fromCodePoint(...numbersIn(unit.slice(0, end), "-")), [unit.slice(end + 1), layer]);
      }
    }
  }

  /** All of ASCII is among them. */
  units(): string[] {
    return [...this.#units.keys()];
  }

  /** By code point, the primary of each character that is no unit. 0 where the table does not know it. */
  letters(): Int32Array {
    if (this.#letters) return this.#letters;
    const letters = new Int32Array(LAST_LETTER + 1);
    for (const { packed, placed } of this.#layers) {
      let [code, primary] = [0, 0];
      for (const letter of itemsIn(packed.letters)) {
        const dot = letter.indexOf(".");
        code += Number.parseInt(letter, 36);
        primary += dot === -1 ? 1 : Number.parseInt(letter.slice(dot + 1), 36);
        letters[code] = placed(primary);
      }
    }
    this.#letters = letters;
    return letters;
  }

  /** Of a character or a contraction. Nothing if the table does not know it. */
  elementsOf(unit: string): Element[] | undefined {
    const [elements, layer] = this.#units.get(unit) ?? [];
    if (elements === undefined || layer === undefined) {
      const primary = this.letters()[unit.codePointAt(0) ?? 0];
      return primary ? [[primary, COMMON.secondary, COMMON.tertiary, 0]] : undefined;
    }
    return itemsIn(elements, ",").map((element) => {
      const [primary = 0, secondary = 0, tertiary = 0, letterCase = 0] = numbersIn(element);
      return [layer.placed(primary), secondary, tertiary, letterCase];
    });
  }
}
