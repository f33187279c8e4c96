import type { Problem } from "../../expr/scope.ts";
import type { Expr, Primitive } from "../../expr/tree.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity, Field } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { and, not } from "../logic/term.ts";
import { type Holder, seenBy, soleHolder, someMay, someoneWho } from "./holders.ts";
import { isShown } from "./questions.ts";
import { findWord, quoted, wordSpan } from "./source-text.ts";
import { type EntityField, fieldAt, isThis, nodesOf } from "./usage.ts";

/** From the result and the other arguments, one can work out the remaining one. Totals and tests only hint at theirs. */
const REVERSIBLE: ReadonlySet<Primitive> = new Set<Primitive>([
  ...(["add", "subtract", "multiply", "divide", "negate", "rescale", "fit", "shift"] as const),
  ...(["concat", "toText", "lower", "upper", "trim", "coalesce"] as const),
]);

/** A stored field that a formula gives away. */
interface Secret extends EntityField {
  readonly isOwn: boolean;
}

/** Readable computed fields from which a field that is withheld can be worked out exactly. */
export async function* revealingFields(model: Model): AsyncGenerator<Problem> {
  for (const entity of model.entities.values()) {
    for (const field of entity.fields.values()) {
      if (field.origin.kind !== "computed") continue;
      for (const grant of entity.grants.filter(
        ({ operation, fields }) => operation === "read" && fields.has(field.name),
      )) {
        const holder = soleHolder(model, grant.role);
        const secret = secretIn(model, field.origin.expr, holder, grant, true);
        if (secret === undefined || isMeantForShow(model, grant, field, secret)) continue;
        if (secret.isOwn && !(await isReadAlone(model, entity, holder, field, secret.field))) continue;
        const name = quoted(secret.isOwn ? secret.field.name : `${secret.entity.name}.${secret.field.name}`);
        yield {
          code: "revealing-field",
          message: `${someoneWho(grant.role)} may not read ${name}, but can work it out from ${quoted(field.name)}, which ${grant.line ? `line ${grant.line}` : "a built-in right"} lets them read`,
          hint: `Leave ${quoted(field.name)} out of that grant's \`Fields\`, or let them read ${name}.`,
          span: wordSpan(model, field.line, field.name),
        };
      }
    }
  }
}

/** `isOwn` says that `this` is still the record that the grant is for. */
function secretIn(model: Model, expr: Expr, holder: Holder, grant: Grant, isOwn: boolean): Secret | undefined {
  if (expr.kind === "call" && REVERSIBLE.has(expr.primitive)) {
    const unknown = expr.args.filter((argument) => !isKnown(model, argument, holder, grant, isOwn));
    // Pieces of text can be told apart, so each shows whatever the others are.
    const candidates = unknown.length === 1 || expr.primitive === "concat" ? unknown : [];
    return candidates.map((argument) => secretIn(model, argument, holder, grant, isOwn)).find(Boolean);
  }
  const read = fieldAt(model, expr);
  if (read === undefined || expr.kind !== "field") return undefined;
  const secret = { ...read, isOwn: isOwn && isThis(expr.of) };
  if (!isWithheld(secret, holder, grant)) return undefined;
  const { origin } = read.field;
  if (origin.kind === "computed") return secretIn(model, origin.expr, holder, grant, secret.isOwn);
  return origin.kind === "input" ? secret : undefined;
}

function isKnown(model: Model, expr: Expr, holder: Holder, grant: Grant, isOwn: boolean): boolean {
  return nodesOf(expr).every((node) => {
    const read = fieldAt(model, node);
    return !read || node.kind !== "field" || !isWithheld({ ...read, isOwn: isOwn && isThis(node.of) }, holder, grant);
  });
}

/** A field of an entity that the role has no grant for at all is copied in order to show it. */
function isWithheld({ entity, field, isOwn }: Secret, holder: Holder, grant: Grant): boolean {
  if (field.hidden) return true;
  const grants = grantsFor(entity, holder.held, "read");
  if (isOwn) return !grants.some((other) => other.fields.has(field.name) && (other === grant || !other.where));
  return grants.some(({ line }) => line > 0) && !someMay([holder], "read", entity, field.name);
}

/** A grant that names a text such as `full_name` instead of its parts withholds nothing. */
const isMeantForShow = (model: Model, grant: Grant, shown: Field, { field }: Secret): boolean =>
  !field.hidden && shown.type.kind === "text" && findWord(model, grant.line, shown.name) !== undefined;

const isReadAlone = (model: Model, entity: Entity, holder: Holder, shown: Field, secret: Field): Promise<boolean> =>
  isShown(model, (start) => {
    const [world, record] = [seenBy(start, holder), start.scene.record(entity)];
    const reads = ({ name }: Field) => world.can("read", entity, record, name);
    const condition = and(start.scene.signedIn, reads(shown), not(reads(secret)));
    return { about: { world, entity, record }, condition };
  });
