import { fieldOf, thisRecord } from "../../expr/build.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { childrenOf, freeVariables } from "../../expr/walk.ts";
import type { Call, Sent } from "../../model/call.ts";
import type { Entity, Field } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { NeverPromise } from "../../model/permissions.ts";
import { fieldRead } from "../../model/storage.ts";
import type { Template } from "../../model/template.ts";
import { requestFor } from "../encoding/requests.ts";
import { includes, listOf } from "../encoding/symbolic.ts";
import { type Finding, finding, rowSpan } from "../finding.ts";
import { and, TRUE } from "../logic/term.ts";
import { decide } from "../solve.ts";
import { capitalised, withArticle } from "../wording.ts";
import { promisedFields } from "./breaches.ts";

type Read = Expr & { readonly kind: "field" };

/** A promise speaks of direct access. These are the indirect ways to what it protects. */
export async function bypassesOf(model: Model, promise: NeverPromise, entity: Entity): Promise<Finding[]> {
  const fields = promise.never.includes("read") ? promisedFields(promise, entity) : undefined;
  const isPromised = (read: Read): boolean => entityOf(read.of.type) === entity.name && !!fields?.includes(read.name);
  return [
    ...(fields ? await computedFields(model, promise, entity, isPromised) : []),
    ...(fields ? [...model.calls.values()].flatMap((call) => sentBy(model, promise, call, isPromised)) : []),
    ...(promise.never.includes("delete") ? await deletedWithParent(model, promise, entity) : []),
  ];
}

const warning = (model: Model, message: string, hint: string, span: Expr["span"]): Finding =>
  finding(model, "warning", { code: "promise-bypassed", message, hint, span });

/** The reads that pass the test, through computed fields too. `traceable` ones start from the expression's own `this`. */
function readsIn(
  model: Model,
  expr: Expr,
  test: (read: Read) => boolean,
  seen = new Set<Field>(),
): { read: Read; traceable: boolean }[] {
  const below = childrenOf(expr).flatMap((child) => readsIn(model, child, test, seen));
  if (expr.kind !== "field") return below;
  if (test(expr)) return [...below, { read: expr, traceable: isOfThis(expr) }];
  const field = fieldRead(model, expr);
  if (field.origin.kind !== "computed" || seen.has(field)) return below;
  const inside = readsIn(model, field.origin.expr, test, seen.add(field));
  const isOwn = expr.of.kind === "variable" && expr.of.name === THIS;
  return [...below, ...inside.map(({ read, traceable }) => ({ read, traceable: traceable && isOwn }))];
}

const isOfThis = ({ of }: Read): boolean => [...freeVariables(of)].every((name) => name === THIS);

async function computedFields(
  model: Model,
  promise: NeverPromise,
  entity: Entity,
  isPromised: (read: Read) => boolean,
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const holder of model.entities.values()) {
    for (const field of holder.fields.values()) {
      if (field.origin.kind !== "computed") continue;
      for (const { read, traceable } of readsIn(model, field.origin.expr, isPromised)) {
        const verdict = await decide(model, (world) => {
          const [record, source] = [world.scene.record(holder), world.scene.record(entity, "source")];
          const reached = traceable
            ? includes(world.scene.binders, listOf(world.value(read.of, record)), source)
            : TRUE;
          return and(
            world.can("read", holder, record, field.name),
            reached,
            world.holds(promise.where.get(entity.name), source),
          );
        });
        if (verdict === "unsat") continue;
        const message = `\`${field.name}\` is worked out from \`${read.name}\` of ${entity.name}, and can be read where the promise on line ${promise.line} hides that`;
        findings.push(
          warning(
            model,
            message,
            `Let only those read \`${field.name}\` who may read \`${read.name}\`, or make it \`hidden\`.`,
            rowSpan(model, field.line),
          ),
        );
        break;
      }
    }
  }
  return findings;
}

function sentBy(model: Model, promise: NeverPromise, call: Call, isPromised: (read: Read) => boolean): Finding[] {
  return contentOf(call).flatMap((expr) =>
    readsIn(model, expr, isPromised)
      .slice(0, 1)
      .map(({ read }) => {
        const message = `The call \`${call.name}\` passes on \`${read.name}\` of ${entityOf(read.of.type)}, which the promise on line ${promise.line} hides`;
        return warning(
          model,
          message,
          "A promise does not cover calls. Leave the field out, unless every recipient may know it.",
          expr.span,
        );
      }),
  );
}

function contentOf(call: Call): Expr[] {
  switch (call.kind) {
    case "inbound":
      return [];
    case "http":
      return [
        ...[call.url, ...call.headers.map(({ value }) => value)].flatMap(holesIn),
        ...call.sends.flatMap(valuesIn),
      ];
    case "email":
      return [...holesIn(call.subject), ...holesIn(call.body), ...call.attach];
    case "notify":
      return holesIn(call.subject);
    case "code":
      return call.sends.flatMap(valuesIn);
  }
}

const holesIn = (template: Template): Expr[] =>
  template.flatMap((part) => {
    if (part.kind === "repeat") return [part.items, ...holesIn(part.body)];
    return part.kind === "hole" ? [part.expr] : [];
  });

function valuesIn(sent: Sent): Expr[] {
  if (sent.kind === "list") return [sent.items, ...sent.entries.flatMap(valuesIn)];
  return sent.kind === "text" ? holesIn(sent.text) : [sent.expr];
}

/** Each way up from a part to a record that it is deleted with. */
function ancestriesOf(model: Model, entity: Entity, below: readonly Field[] = []): Field[][] {
  return [...entity.fields.values()]
    .filter((field) => field.parent && !below.includes(field))
    .flatMap((field) => [
      [...below, field],
      ...ancestriesOf(model, entityNamed(model, entityOf(field.type)), [...below, field]),
    ]);
}

async function deletedWithParent(model: Model, promise: NeverPromise, entity: Entity): Promise<Finding[]> {
  for (const ancestry of ancestriesOf(model, entity)) {
    const path = ancestry.reduce(fieldOf, thisRecord(entity.name));
    const ancestor = entityNamed(model, entityOf(path.type));
    const verdict = await decide(model, (world) => {
      const [request, part] = [requestFor(world, ancestor, "delete"), world.scene.record(entity, "part")];
      const belongs = includes(world.scene.binders, listOf(world.value(path, part)), request.record);
      return and(request.permitted, belongs, world.holds(promise.where.get(entity.name), part));
    });
    if (verdict === "unsat") continue;
    const message = `${capitalised(withArticle(entity.name))} that this promise protects is still deleted with its ${ancestor.name}`;
    return [
      warning(
        model,
        message,
        `Narrow the grant to delete ${withArticle(ancestor.name)} in the same way.`,
        rowSpan(model, promise.line),
      ),
    ];
  }
  return [];
}
