import {
  ASCII,
  COLLATED_CHARACTERS,
  type Collation,
  FIRST_TRAIL,
  FIRST_WEIGHT,
  HANGUL_SYLLABLES,
  KEY_CHARACTERS,
  LEVEL_SEPARATOR,
  NUMBER_DIGITS,
  SURROGATES,
  UNKNOWN,
} from "../../expr/sort-key.ts";
import { memoize } from "../../model/lookup.ts";
import { define, PURE, text } from "./definitions.ts";

// PostgreSQL's copy of `Collation.keyOf`, for texts whose keys are not stored. The cluster's own ICU plays no part.

export const sortKeyFunctions = memoize((collation: Collation): string[] => [
  levelsFunction(collation),
  keyFunction(collation),
]);

/** `translate` looks through its characters in turn, so the frequent ones come first. */
const FREQUENT = " eatinorslhdcumgpfbywkv0123456789";

/** The ASCII characters that have one weight on each level, and no accent. */
function plainCharacters(collation: Collation): string[] {
  return [...new Set([...FREQUENT, ...ASCII])].filter((character) => {
    const [primary, secondary, tertiary] = collation.weightsOf(character);
    return primary.length === 1 && secondary === collation.plain[0] && tertiary.length === 1;
  });
}

const escaped = (characters: string): string =>
  [...characters].map((character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`).join("");

/** Plain ASCII needs neither a loop nor the tables, which each connection would have to read first. */
function keyFunction(collation: Collation): string {
  const plain = plainCharacters(collation);
  const contractions = [...collation.contractions.values()]
    .flat()
    .filter((unit) => [...unit].every((character) => plain.includes(character)));
  const unusual = [`[^${escaped(plain.join(""))}]`, ...contractions.map(escaped)].join("|");
  const translated = (level: 0 | 2): string =>
    `translate(t, ${text(plain.join(""))}, ${text(plain.map((one) => collation.weightsOf(one)[level]).join(""))})`;
  const padded = `regexp_replace(t COLLATE "C", '[0-9]+', ${text(`${"0".repeat(NUMBER_DIGITS)}\\&`)}, 'g')`;
  const numbers = `t := regexp_replace(${padded}, '0*([0-9]{${NUMBER_DIGITS},})', ${text("\\1")}, 'g');`;
  const accents = collation.table.backwards ? "reverse(secondaries)" : "secondaries";
  const levels = ["primaries", `rtrim(${accents}, ${text(collation.trimmedAccent)})`, "tertiaries"];
  return define(
    "nf_sort_key(t text) RETURNS text",
    `DECLARE primaries text; secondaries text; tertiaries text; levels text[];
    BEGIN
      t := left(t, ${COLLATED_CHARACTERS});
      ${collation.numeric ? numbers : ""}
      IF t COLLATE "C" ~ ${text(unusual)} THEN
        levels := nf_sort_levels(t);
        primaries := levels[1]; secondaries := levels[2]; tertiaries := levels[3];
      ELSE
        primaries := ${translated(0)};
        secondaries := repeat(${text(collation.plain[0])}, length(t));
        tertiaries := ${translated(2)};
      END IF;
      RETURN left(${levels.join(` || ${text(LEVEL_SEPARATOR)} || `)}, ${KEY_CHARACTERS});
    END`,
    PURE,
  );
}

function levelsFunction(collation: Collation): string {
  const { table, anchors, plain } = collation;
  const jsonb = (entries: Iterable<readonly [string, readonly string[]]>): string =>
    `${text(JSON.stringify(Object.fromEntries(entries)))}::jsonb`;
  const units = jsonb(table.units().map((unit) => [unit, collation.weightsOf(unit)]));
  const hangul = text(HANGUL_SYLLABLES);
  return define(
    "nf_sort_levels(t text) RETURNS text[]",
    `DECLARE
      primaries text := ''; secondaries text := ''; tertiaries text := '';
      characters text[]; place int := 1; unit text; entry jsonb; letter int; anchor int;
    BEGIN
      IF t COLLATE "C" ~ ${hangul} THEN
        t := array_to_string(ARRAY(SELECT CASE WHEN c COLLATE "C" ~ ${hangul} THEN normalize(c, NFD) ELSE c END
                                   FROM unnest(string_to_array(t, NULL)) AS c), '');
      END IF;
      characters := string_to_array(t, NULL);
      WHILE place <= cardinality(characters) LOOP
        unit := characters[place];
        entry := ${jsonb(collation.contractions)} -> (unit || characters[place + 1]);
        IF entry IS NOT NULL THEN
          FOR candidate IN 0 .. jsonb_array_length(entry) - 1 LOOP
            IF starts_with(substr(t, place), entry ->> candidate) THEN unit := entry ->> candidate; EXIT; END IF;
          END LOOP;
        END IF;
        place := place + length(unit);
        entry := ${units} -> unit;
        IF entry IS NOT NULL THEN
          primaries := primaries || (entry ->> 0);
          secondaries := secondaries || (entry ->> 1);
          tertiaries := tertiaries || (entry ->> 2);
          CONTINUE;
        END IF;
        letter := coalesce(('{${table.letters()}}'::int[])[ascii(unit) + 1], 0);
        CONTINUE WHEN letter BETWEEN 1 AND ${table.ignored};
        IF letter = 0 THEN
          primaries := primaries || ${text(UNKNOWN)} || unit;
        ELSE
          anchor := width_bucket(letter, '{${anchors}}'::int[]);
          letter := ${FIRST_TRAIL} + letter - coalesce(('{${anchors}}'::int[])[anchor], 0);
          primaries := primaries || chr(${FIRST_WEIGHT} + anchor) || CASE
            WHEN letter = ${FIRST_TRAIL} THEN ''
            WHEN letter < ${SURROGATES.first} THEN chr(letter)
            ELSE chr(letter + ${SURROGATES.count}) END;
        END IF;
        secondaries := secondaries || ${text(plain[0])};
        tertiaries := tertiaries || ${text(plain[1])};
      END LOOP;
      RETURN ARRAY[primaries, secondaries, tertiaries];
    END`,
    PURE,
  );
}
