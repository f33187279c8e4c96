import { rescale } from "../../expr/decimal.ts";
import { textMatching } from "../../expr/pattern-sample.ts";
import { textFormatOf } from "../../expr/text-format.ts";
import { dateOf, instantAt, shiftInstant } from "../../expr/time.ts";
import { USER } from "../../expr/tree.ts";
import { isLinkType, type NumberType, scaleOf, type Type } from "../../expr/type.ts";
import type { Duration, Value } from "../../expr/value.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { MINUTE_MS } from "../../expr/zone.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import type { FieldRef, RecordRef, ScenarioValue } from "../../model/scenario.ts";
import { exampleLiterals, type Hints, hintsIn, isDuration } from "./hints.ts";
import type { Random } from "./random.ts";

/** What a value can be made from. */
export interface Surroundings {
  readonly random: Random;
  readonly now: number;
  readonly me: number | undefined;
  /** The date or datetime that the step gave last, as an instant. */
  readonly lastMoment: number | undefined;
  /** A number that no other value has had. */
  fresh(): number;
  /** Most likely one that is closely related to what the step is about. */
  near(entity: string): RecordRef | undefined;
  all(entity: string): number[];
  read(place: FieldRef): Promise<Value>;
}

type Made = ScenarioValue | undefined;

/** One way to come by a value. It gives nothing where it has nothing to work from. */
export interface Recipe {
  readonly weight: number;
  make(surroundings: Surroundings): Made | Promise<Made>;
}

const constant = (value: Value, weight: number): Recipe => ({ weight, make: () => value });

/** They share this weight, so that a long list of hints does not crowd out the ordinary values. */
const sharing = (weight: number, makers: readonly Recipe["make"][]): Recipe[] =>
  makers.map((make) => ({ weight: weight / makers.length, make }));

const oneOf = (weight: number, values: readonly Value[]): Recipe[] =>
  values.map((value) => constant(value, weight / values.length));

/** Ordinary values, those at the specification's own limits and on either side, and those that other fields hold. */
export function recipesFor(model: Model, slot: string, field: Field, type: Type = field.type): Recipe[] {
  const hints = hintsIn(model)(slot);
  const known = exampleLiterals(model)(field.name);
  const valuesOf = (literals: Hints["literals"]): Value[] =>
    literals.flatMap((literal) => (literal.type.kind === type.kind ? [literal.value] : []));
  const exemplary = oneOf(2, valuesOf(known));
  switch (type.kind) {
    case "number":
      return numberRecipes(type, hints, known);
    case "text":
      return [...textRecipes(field, hints), ...oneOf(4, valuesOf(hints.literals)), ...exemplary];
    case "boolean":
      return oneOf(4, [true, false]);
    case "choice":
      return oneOf(4, type.options);
    case "date":
    case "datetime":
      return [...momentRecipes(model, type.kind, hints), ...exemplary];
    case "time":
      return [
        ...oneOf(4, [540, 720, 1020]),
        ...oneOf(
          2,
          minutesIn(hints, (minutes) => minutes < 1440),
        ),
        ...exemplary,
      ];
    case "elapsed":
      return [...oneOf(4, [15, 60, 90, 480]), ...oneOf(2, [0, ...minutesIn(hints, () => true)]), ...exemplary];
    case "record":
      return [
        { weight: 4, make: ({ near }) => near(type.entity)?.id },
        { weight: 1, make: ({ all, random }) => random.pick(all(type.entity)) },
        ...(type.entity === USER ? [{ weight: 2, make: ({ me }: Surroundings) => me }] : []),
      ];
    case "file":
      return [constant(field.format === "file" ? "note.txt" : "picture.png", 4)];
    case "list":
      return listRecipes(recipesFor(model, slot, field, type.item), type.item);
    case "duration":
    case "row":
    case "empty":
    case "invalid":
      return [];
  }
}

function numberRecipes(type: NumberType, hints: Hints, known: Hints["literals"]): Recipe[] {
  const scaled = (literals: Hints["literals"]): bigint[] =>
    literals.flatMap((one) => (typeof one.value === "bigint" ? rescale(one.value, scaleOf(one.type), type.scale) : []));
  const whole = (numbers: readonly bigint[]): bigint[] => numbers.map((one) => rescale(one, 0, type.scale));
  const copies = (step: bigint): Recipe["make"][] =>
    hints.fields.map((source) => async (surroundings) => {
      const value = await heldNearby(surroundings, source);
      return typeof value === "bigint" ? rescale(value, scaleOf(source.type), type.scale) + step : undefined;
    });
  return [
    ...oneOf(4, whole([1n, 2n, 3n, 10n, 100n])),
    ...oneOf(0.6, whole([0n, -1n, 1000n, 100_000n])),
    ...oneOf(3, [...new Set(scaled(hints.literals).flatMap((limit) => [limit - 1n, limit, limit + 1n]))]),
    ...oneOf(1, scaled(known)),
    ...sharing(2, copies(0n)),
    ...sharing(0.8, [...copies(1n), ...copies(-1n)]),
  ];
}

async function heldNearby({ near, read }: Surroundings, { entity, name }: Hints["fields"][number]): Promise<Value> {
  const record = near(entity);
  return record ? read({ ...record, field: name }) : null;
}

function textRecipes(field: Field, { literals, patterns, fields }: Hints): Recipe[] {
  const text = (digits: number): string => textFormatOf(field).syntax?.example(String(digits)) ?? `T${digits}`;
  const matching = patterns.map(textMatching);
  const sources = fields.filter(({ type }) => type.kind === "text" && !isLinkType(type));
  return [
    { weight: 3, make: ({ fresh }) => text(fresh()) },
    constant(text(0), 0.5),
    ...oneOf(3, matching),
    // For a field that is unique as well.
    ...sharing(
      3,
      matching.map(
        (sample) =>
          ({ fresh }) =>
            varied(sample, fresh()),
      ),
    ),
    ...sharing(
      1,
      literals.flatMap(({ value }) =>
        typeof value === "string" ? ({ fresh }: Surroundings) => `${value}${fresh()}` : [],
      ),
    ),
    ...sharing(
      4,
      sources.map(({ entity, name }) => async ({ near, read }) => {
        const record = near(entity);
        const copy = record && { entity, id: record.id, field: name };
        return copy && (await read(copy)) !== null ? { copy } : undefined;
      }),
    ),
  ];
}

/** Spells the number into the text's digits and letters from the end, each keeping its kind. */
function varied(text: string, number: number): string {
  let left = number;
  const spelt = [...text].reverse().map((character) => {
    const alphabet = ["0123456789", "abcdef", "ABCDEF"].find((letters) => letters.includes(character));
    if (alphabet === undefined || left === 0) return character;
    const place = left % alphabet.length;
    left = Math.floor(left / alphabet.length);
    return alphabet.charAt(place);
  });
  return spelt.reverse().join("");
}

const minutesIn = ({ literals }: Hints, fits: (minutes: number) => boolean): number[] =>
  literals
    .flatMap(({ type, value }) => {
      if (isDuration(value)) return value.days * 1440 + value.minutes;
      return type.kind === "time" || type.kind === "elapsed" ? Number(value) : [];
    })
    .flatMap((limit) => [limit - 1, limit, limit + 1])
    .filter((minutes) => minutes >= 0 && fits(minutes));

const lasting = (days: number, minutes = 0): Duration => ({ months: 0, days, minutes });
const backwards = ({ months, days, minutes }: Duration): Duration => ({
  months: -months,
  days: -days,
  minutes: -minutes,
});

function momentRecipes({ options: { timeZone } }: Model, kind: "date" | "datetime", hints: Hints): Recipe[] {
  const instantOf = (value: Value): number | undefined =>
    typeof value === "string" ? instantAt(value, 0, timeZone) : typeof value === "number" ? value : undefined;
  const unit = kind === "date" ? lasting(1) : lasting(0, 1);
  const around = (limit: Duration): Duration[] =>
    [-1, 0, 1].map((side) => ({
      ...limit,
      days: limit.days + side * unit.days,
      minutes: limit.minutes + side * unit.minutes,
    }));
  const limits = hints.literals.flatMap(({ value }) => (isDuration(value) ? around(value) : []));
  type Start = (surroundings: Surroundings) => number | undefined | Promise<number | undefined>;
  const from = (start: Start, offsets: readonly Duration[]): Recipe["make"][] =>
    offsets.map((offset) => async (surroundings) => {
      const begin = await start(surroundings);
      if (begin === undefined) return undefined;
      const instant = shiftInstant(begin - (begin % MINUTE_MS), offset, timeZone);
      return kind === "date" ? dateOf(instant, timeZone) : instant;
    });
  const now: Start = (surroundings) => surroundings.now;
  const last: Start = ({ lastMoment }) => lastMoment;
  const short =
    kind === "date" ? [lasting(1), lasting(7), lasting(30)] : [lasting(0, 30), lasting(0, 60), lasting(0, 120)];
  const near = [...short, lasting(1), lasting(3), lasting(10)];
  const moments = hints.literals.filter(({ type }) => hasTrait(type, "moment"));
  const sources = hints.fields.filter(({ type }) => hasTrait(type, "moment"));
  return [
    ...sharing(1.5, from(now, [lasting(0)])),
    ...sharing(3, from(now, [...near, lasting(60)])),
    ...sharing(2, from(now, near.map(backwards))),
    ...sharing(2, from(now, [...limits, ...limits.map(backwards)])),
    ...sharing(5, from(last, [lasting(0), ...short])),
    ...sharing(1.5, from(last, limits)),
    ...sharing(
      1,
      moments.flatMap(({ value }) => from(() => instantOf(value), around(lasting(0)))),
    ),
    ...sharing(
      2,
      sources.flatMap((source) =>
        from(async (surroundings) => instantOf(await heldNearby(surroundings, source)), around(lasting(0))),
      ),
    ),
  ];
}

/** More than this would only make the steps slow. */
const LONGEST_LIST = 8;

function listRecipes(items: readonly Recipe[], item: Type): Recipe[] {
  const some =
    (length: number): Recipe["make"] =>
    async (surroundings) => {
      const values = new Set<Value>();
      for (let count = 0; count < length; count++) {
        const made = await surroundings.random.weighted(items, ({ weight }) => weight)?.make(surroundings);
        if (made !== undefined && typeof made !== "object") values.add(made);
      }
      return values.size > 0 ? [...values] : undefined;
    };
  const latest: Recipe["make"] = ({ all }) =>
    item.kind === "record" ? all(item.entity).slice(-LONGEST_LIST) : undefined;
  return sharing(5, [some(1), some(3), latest]);
}
