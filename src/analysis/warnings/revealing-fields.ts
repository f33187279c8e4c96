import type { Problem } from "../../expr/problem.ts";
import { type Expr, type Primitive, USER } from "../../expr/tree.ts";
import { mapChildren, nodesOf } from "../../expr/walk.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { listOf, some } from "../encoding/symbolic.ts";
import { findAsync } from "../logic/async-lists.ts";
import { and, not, type Term, TRUE } from "../logic/term.ts";
import { findWord, wordSpan } from "../reporting/source-text.ts";
import { code } from "../reporting/wording.ts";
import { type EntityField, fieldAt, isThis } from "../usage/dependencies.ts";
import { soleHolder, someoneWho } from "./holders.ts";
import { isShown } from "./questions.ts";

/** From the result and the other arguments, one can work out the remaining one, or nearly so. */
const REVERSIBLE: ReadonlySet<Primitive> = new Set<Primitive>([
  ...(["add", "subtract", "multiply", "divide", "negate", "abs", "floor", "ceil", "rescale", "fit", "shift"] as const),
  ...(["concat", "toText", "format", "lower", "upper", "trim", "coalesce", "least", "greatest"] as const),
]);

/** A stored field that a formula tells of. */
interface Secret extends EntityField {
  /** The record that has it, as seen from the one with the formula. */
  readonly of: Expr;
  /** It can be worked out, as opposed to being hinted at by a test or a mixture. */
  readonly exact: boolean;
}

/** Readable computed fields that tell of a field which is withheld. */
export async function* revealingFields(model: Model): AsyncGenerator<Problem> {
  for (const entity of model.entities.values()) {
    for (const field of entity.fields.values()) {
      if (field.origin.kind !== "computed") continue;
      const grants = entity.grants.filter(({ operation, fields }) => operation === "read" && fields.has(field.name));
      for (const grant of grants) {
        const secret = await secretShownBy(model, entity, grant, field, field.origin.expr);
        if (secret) yield revealing(model, field, grant, secret);
      }
    }
  }
}

function revealing(model: Model, shown: Field, grant: Grant, { entity, field, of, exact }: Secret): Problem {
  const name = code(isThis(of) ? field.name : `${entity.name}.${field.name}`);
  const source = grant.line ? `line ${grant.line}` : "a built-in right";
  return {
    code: "revealing-field",
    message:
      `${someoneWho(grant.role)} may not read ${name}, but can ${exact ? "work it out" : "learn about it"} ` +
      `from ${code(shown.name)}, which ${source} lets them read`,
    hint: `Leave ${code(shown.name)} out of that grant's \`Fields\`, or let them read ${name}.`,
    span: wordSpan(model, shown.line, shown.name),
  };
}

/** What the holder of one grant learns from a formula that it covers. */
function secretShownBy(
  model: Model,
  entity: Entity,
  grant: Grant,
  shown: Field,
  formula: Expr,
): Promise<Secret | undefined> {
  const holder = soleHolder(model, grant.role);
  // A grant that names `full_name` or `in_stock` instead of its inputs means to show just that much.
  const isNamed = findWord(model, grant.line, shown.name) !== undefined;
  const exact = exactSecrets(formula).filter(({ field }) => field.hidden || !isNamed || shown.type.kind !== "text");
  return findAsync([...exact, ...(isNamed ? [] : hintedSecrets(formula))], isReadAlone);

  function exactSecrets(expr: Expr): Secret[] {
    if (expr.kind === "if") return [expr.whenTrue, expr.whenFalse].flatMap((branch) => exactSecrets(branch));
    if (expr.kind === "call" && REVERSIBLE.has(expr.primitive)) {
      const unknown = expr.args.filter((argument) => nodesOf(argument).some((node) => withheldAt(node)));
      // Pieces of text can be told apart, so each shows whatever the others are.
      const candidates = unknown.length === 1 || expr.primitive === "concat" ? unknown : [];
      return candidates.flatMap((argument) => exactSecrets(argument));
    }
    const secret = withheldAt(expr);
    if (secret?.field.origin.kind === "computed") return exactSecrets(onRecord(secret.field.origin.expr, secret.of));
    return secret?.field.origin.kind === "input" ? [secret] : [];
  }

  /** Only the record's own fields that a grant withholds, since `hidden` ones are there to be used in formulas. */
  function hintedSecrets(formula: Expr): Secret[] {
    return nodesOf(formula)
      .flatMap((node) => withheldAt(node) ?? [])
      .filter(({ field, of }) => isThis(of) && !field.hidden && field.origin.kind === "input")
      .map((secret) => ({ ...secret, exact: false }));
  }

  /** The field that this node reads, unless the holder is sure to be able to read it too. */
  function withheldAt(node: Expr): Secret | undefined {
    const read = fieldAt(model, node);
    if (read === undefined || node.kind !== "field") return undefined;
    const isOwn = isThis(node.of);
    const grants = grantsFor(read.entity, holder.held, "read");
    const covers = (one: Grant): boolean => one.fields.has(read.field.name) && (!one.where || (isOwn && one === grant));
    // A field of an entity that the role has no grant for at all is copied in order to show it.
    const isCopied = !isOwn && !read.field.hidden && !grants.some(({ line }) => line > 0);
    return isCopied || grants.some(covers) ? undefined : { ...read, of: node.of, exact: true };
  }

  function isReadAlone(secret: Secret): Promise<boolean> {
    return isShown(model, (start) => {
      const [world, record] = [start.as(holder.given), start.context.record(entity)];
      const reads = (id: Term, field?: string): Term => world.rights.can("read", secret.entity, id, field);
      // From a record that they cannot see at all, a field is copied in order to show it. People's own data is not.
      const isWithheld = (id: Term): Term =>
        and(not(reads(id, secret.field.name)), secret.field.hidden || secret.entity.name === USER ? TRUE : reads(id));
      const condition = and(
        start.context.signedIn,
        world.rights.granted(grant, record),
        some(start.context.binders, listOf(world.value(secret.of, record)), isWithheld),
      );
      return { about: { world, entity, record }, condition };
    });
  }
}

/** The formula with another record in the place of `this`. */
const onRecord = (formula: Expr, record: Expr): Expr =>
  isThis(formula) ? record : mapChildren(formula, (child) => onRecord(child, record));
