import { sharedName } from "./names.ts";
import {
  anyOf,
  BOOLEAN,
  described,
  ID,
  INTEGER,
  listOf,
  mapOf,
  type NamedSchema,
  named,
  objectOf,
  orNull,
  type Properties,
  type Schema,
  TEXT,
} from "./schema.ts";

const SCALAR = orNull(anyOf([TEXT, { type: "number" }, BOOLEAN]));

const verdictWith = (required: Properties, optional: Properties = {}): Schema =>
  objectOf(
    { allowed: BOOLEAN, line: described(orNull(INTEGER), "The line of the specification that decides."), ...required },
    { code: described(TEXT, "The error that trying would give."), message: TEXT, ...optional },
  );

/** The bodies that are the same in every application. `src/protocol/wire.ts` has their types. */
const SHARED = {
  Problem: described(
    objectOf({
      status: INTEGER,
      code: described(TEXT, "That of the first error."),
      title: TEXT,
      detail: TEXT,
      errors: listOf(
        objectOf(
          {
            code: TEXT,
            field: described(orNull(TEXT), "A field's name; within a nested part, its path: `lines.0.amount`."),
            message: TEXT,
          },
          { request: described(INTEGER, "In a batch, the index of the request that is to blame.") },
        ),
      ),
    }),
    "A failure, as RFC 9457 has it.",
  ),
  File: objectOf({ id: TEXT, name: TEXT, size: described(INTEGER, "In bytes."), type: TEXT }),
  Account: objectOf({ id: ID, name: orNull(TEXT), email: TEXT, roles: listOf(TEXT) }),
  Titles: described(mapOf(mapOf(orNull(TEXT))), "By field and id, the titles of the readable records pointed to."),
  Totals: objectOf({
    items: listOf(
      objectOf(
        {
          key: described(SCALAR, "The group's value of `by`. That of a period is its first day."),
          value: described(SCALAR, "A decimal is a string."),
        },
        { title: orNull(TEXT) },
      ),
    ),
  }),
  Why: objectOf({
    operations: objectOf({
      read: verdictWith({}),
      update: verdictWith({ fields: described(listOf(TEXT), "Those that the caller may change now.") }),
      delete: verdictWith({}),
    }),
    actions: mapOf(verdictWith({}, { to: described(TEXT, "The state that it would lead to."), asks: listOf(TEXT) })),
    closed: described(listOf(TEXT), "The lists of related records that the caller cannot add to now."),
  }),
} satisfies Properties;

export const shared = (name: keyof typeof SHARED): Schema => named(sharedName(name));

export const SHARED_SCHEMAS: readonly NamedSchema[] = Object.entries(SHARED).map(([name, schema]) => [
  sharedName(name),
  schema,
]);
