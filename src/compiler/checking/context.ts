import type { Schema } from "../../expr/check/scope.ts";
import { describeType } from "../../expr/check/wording.ts";
import { suggest } from "../../expr/suggest.ts";
import type { Name } from "../../expr/syntax/syntax.ts";
import type { Expr, Span } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import type { ErrorCode } from "../../model/errors.ts";
import type { Field } from "../../model/field.ts";
import type { Reader } from "../reading/reader.ts";
import { alternatives, quoted } from "../reading/wording.ts";
import type { Prose } from "./prose.ts";

/** An entity as section 3 leaves it, with its states. */
export type EntityOutline = Omit<Entity, "transitions" | "rules" | "grants">;

/** What the sections that declare names give to those that use them. */
export interface Context extends Reader {
  readonly schema: Schema;
  readonly entities: ReadonlyMap<string, EntityOutline>;
  readonly errors: ReadonlyMap<string, ErrorRow>;
  /** All that has been read so far. */
  readonly prose: Prose[];
  /** The places of `money`. */
  readonly moneyScale: number;
}

export function reportUnknownEntity(reader: Reader, name: Name, known: Iterable<string>): void {
  reader.report({
    code: "unknown-entity",
    message: `There is no entity called ${quoted(name.text)}`,
    hint: alternatives(name.text, known, "A new one goes in section 3. The entities are"),
    span: name.span,
  });
}

export function findEntity(context: Context, name: Name | undefined): EntityOutline | undefined {
  const entity = name && context.entities.get(name.text);
  if (name !== undefined && entity === undefined) reportUnknownEntity(context, name, context.entities.keys());
  return entity;
}

export const entitiesIn = (context: Context, cell: Span | undefined): EntityOutline[] => [
  ...new Set(context.names(cell, "an entity").flatMap((name) => findEntity(context, name) ?? [])),
];

export function findField(reader: Reader, entity: EntityOutline, name: Name | undefined): Field | undefined {
  if (name === undefined) return undefined;
  const field = entity.fields.get(name.text);
  if (field !== undefined) return field;
  reader.report({
    code: "unknown-field",
    message: `${entity.name} has no field called ${quoted(name.text)}`,
    hint: alternatives(name.text, entity.fields.keys(), "Its fields are"),
    span: name.span,
  });
  return undefined;
}

/** A role that nobody declared is one mistake, however many rows name it. */
export function isRole(reader: Reader, roles: readonly string[], name: Name): boolean {
  if (roles.includes(name.text)) return true;
  reader.diagnostics.once(`role ${name.text}`, () => ({
    code: "unknown-role",
    message: `There is no role called ${quoted(name.text)}`,
    hint: suggest(name.text, roles) ?? missingRoleHint(name.text),
    span: name.span,
  }));
  return false;
}

function missingRoleHint(name: string): string {
  if (/^(?:every(?:one|body)|all|public|visitors?|users?)$/i.test(name))
    return "`Member` is everyone who is signed in, and `Anyone` includes visitors. Other roles go in section 6.";
  return /^\p{Ll}/u.test(name)
    ? `For the person in a field, take a role such as \`Member\` with the condition ${quoted(`${name} = me`)}.`
    : "Declare it in section 6, in a table `Role | Includes`.";
}

export function rolesIn(context: Context, cell: Span | undefined): string[] {
  const names = context.names(cell, "a role").filter((name) => isRole(context, context.schema.roles, name));
  return [...new Set(names.map((name) => name.text))];
}

export interface ErrorRow extends ErrorCode {
  readonly message: Prose | undefined;
}

/** The entity of an expression that must be one record. `hint` says how to get one. */
export function entityOfRecord(context: Context, { type }: Expr, span: Span, hint?: string): EntityOutline | undefined {
  if (type.kind === "record") return context.entities.get(type.entity);
  const message = `Expected one record, but this is ${describeType(type)}`;
  if (type.kind !== "invalid") context.report({ code: "not-a-record", message, hint, span });
  return undefined;
}
