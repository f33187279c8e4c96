import { powerOfTen } from "../../expr/decimal.ts";
import { USER } from "../../expr/tree.ts";
import type { Type } from "../../expr/type.ts";
import { hasTrait } from "../../expr/value-types.ts";
import { HOUR_MS } from "../../expr/zone.ts";
import type { Request } from "../encoding/requests.ts";
import type { Input } from "../encoding/steps.ts";
import type { World } from "../encoding/world.ts";
import { and, atMost, between, equal, integer, not, type Term, visitTerms } from "../logic/term.ts";

/** In UTC, on the first day shown. */
const NOON = 12 * HOUR_MS;
const NEAR_DAYS = 60;
const MOST_PEOPLE = 4;

/**
 * What makes an explanation plain, the most important first: few roles, few values sent, no coincidences or gaps, few
 * records, and everyday amounts and dates.
 */
export function preferencesFor(world: World, condition: Term, request: Request | undefined): Term[] {
  const { context, model, me } = world;

  const roles = [...model.roles.values()].toSorted((one, other) => other.includes.size - one.includes.size);
  const people: Term[] = [];
  const gaps: Term[] = [];
  const everyday: Term[] = [];
  visitTerms([condition], new Set(), (term) => {
    const type = context.store.columns.get(term.unknown)?.type;
    if (term.unknown?.yields === USER && term !== me.value) people.push(term);
    if (term.sort === "Bool" && type?.kind === "record") gaps.push(term);
    if (term.sort === "Int" && type) everyday.push(...everydayValues(term, type));
  });
  const foremost = people.slice(0, MOST_PEOPLE);
  const counts = [...context.store.entities].flatMap((table) =>
    context.store.slots(table).map((most) => atMost(context.store.nextId(table), most)),
  );
  return [
    me.empty,
    ...(context.asksAboutLinks ? [context.carriesNoLink] : []),
    ...roles.map(({ name }) => not(world.rights.isGiven(me.value, name))),
    ...(request?.inputs ?? []).map((input) => not(input.given)),
    ...people.map((person) => not(and(not(me.empty), equal(person, me.value)))),
    ...gaps.map(not),
    ...foremost.flatMap((person, index) => foremost.slice(0, index).map((other) => not(equal(person, other)))),
    ...counts,
    equal(context.now, integer(NOON)),
    // Granted together, these take the solver one try instead of one each.
    and(...everyday),
    ...everyday,
  ];
}

/**
 * Cases of an edit without most of the arithmetic that makes a search slow: it sends one value alone, and the records
 * have none of the numbers and times that they may lack.
 */
export function narrowingsFor(world: World, formulas: readonly Term[], request: Request | undefined): Term[] {
  const { context, layout, model } = world;
  const optional = new Set(
    [...model.entities.values()].flatMap((entity) =>
      [...entity.fields.values()]
        .filter(({ required, origin, type }) => !required && origin.kind === "input" && hasTrait(type, "continuous"))
        .map((field) => layout.column(entity, field).key),
    ),
  );
  const gaps: Term[] = [];
  visitTerms(formulas, new Set(), (term) => {
    if (term.sort === "Bool" && optional.has(context.store.columns.get(term.unknown)?.key ?? "")) gaps.push(term);
  });
  const inputs = request?.verb === "update" ? request.inputs : [];
  const only = (sent: Input): Term => and(...inputs.filter((input) => input !== sent).map(({ given }) => not(given)));
  return inputs.map((input) => and(...gaps, only(input)));
}

export function everydayValues(term: Term, type: Type): Term[] {
  if (type.kind === "date") return [between(-NEAR_DAYS, term, NEAR_DAYS)];
  // A bounded context counts an instant in minutes.
  if (type.kind === "elapsed") return [between(0, term, 1440)];
  if (type.kind === "datetime") return [between(-NEAR_DAYS * 1440, term, NEAR_DAYS * 1440)];
  return type.kind === "number" ? [between(0, term, 100_000n * powerOfTen(type.scale))] : [];
}
