import type { Input } from "../../expr/json.ts";
import { storedList } from "../../expr/order.ts";
import { codePointLength, MOST_UNITS_COMPOSED, normalize } from "../../expr/text.ts";
import { textFormatOf } from "../../expr/text-format.ts";
import { itemType } from "../../expr/type.ts";
import { InvalidValue, isList, type Value } from "../../expr/value.ts";
import { about, type Message, msg } from "../../messages/message.ts";
import type { Field } from "../../model/field.ts";
import { LIMITS } from "../../model/limits.ts";
import { type Fault, fault, Refused } from "../context/refusal.ts";

export const invalidValue = (field: Field, reason: Message): Fault =>
  fault("INVALID_VALUE", about(field, reason), field.name);

const mostCharacters = (field: Field): number =>
  textFormatOf(field).long ? LIMITS.longTextCharacters : LIMITS.textCharacters;

const tooLong = (field: Field): InvalidValue => new InvalidValue(msg("value.tooLong", { most: mostCharacters(field) }));

/** Refuses text that no normalising could make short enough, before any work is spent on it. */
export function refuseOverlong(field: Field, input: Input): void {
  const isText = field.type.kind === "text" && typeof input === "string";
  if (isText && input.length > MOST_UNITS_COMPOSED * mostCharacters(field)) throw tooLong(field);
}

/** The value as its field stores it. Throws `InvalidValue` where the field cannot. */
export function storable(field: Field, value: Value): Value {
  if (field.type.kind === "boolean" && value === null) throw new InvalidValue(msg("value.boolean"));
  if (isList(value)) return storedList(itemType(field.type), value);
  if (field.type.kind !== "text" || typeof value !== "string") return value;

  const text = normalize(value);
  const most = mostCharacters(field);
  if (text.length > most && codePointLength(text) > most) throw tooLong(field);
  const { syntax } = textFormatOf(field);
  if (syntax === undefined) return text;
  const parsed = syntax.parse(text);
  if (parsed === undefined) throw new InvalidValue(syntax.misfit);
  return parsed;
}

/** For values that the specification worked out: they obey a field's format just as a caller's do. */
export function storableOrRefuse(field: Field, value: Value): Value {
  try {
    return storable(field, value);
  } catch (error) {
    throw error instanceof InvalidValue ? new Refused([invalidValue(field, error.reason)]) : error;
  }
}
