import { fieldOf, thisRecord } from "../../expr/build.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import type { Call, Sent } from "../../model/call.ts";
import type { Entity, Field } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { NeverPromise } from "../../model/permissions.ts";
import type { Template } from "../../model/template.ts";
import { requestFor } from "../encoding/requests.ts";
import { includes, listOf, present } from "../encoding/symbolic.ts";
import { type Finding, finding, rowSpan } from "../finding.ts";
import { and } from "../logic/term.ts";
import { decide } from "../solve.ts";
import { capitalised, withArticle } from "../wording.ts";
import { promisedFields } from "./breaches.ts";
import { carries, readOf, type Secret } from "./carriers.ts";

/** A promise speaks of direct access. These are the indirect ways to what it protects. */
export async function bypassesOf(model: Model, promise: NeverPromise, entity: Entity): Promise<Finding[]> {
  const fields = promisedFields(promise, entity);
  const secret: Secret = {
    test: ({ of, name }) => entityOf(of.type) === entity.name && (fields?.includes(name) ?? name !== "id"),
    verbatim: fields === undefined,
  };
  const hides = promise.never.includes("read");
  return [
    ...(hides ? await computedFields(model, promise, entity, secret) : []),
    // Nearly every call tells of its own record, so only a field that the promise names is worth a warning.
    ...(hides && fields ? [...model.calls.values()].flatMap((call) => sentBy(model, promise, call, secret)) : []),
    ...(promise.never.includes("delete") ? await deletedWithParent(model, promise, entity) : []),
  ];
}

const warning = (model: Model, message: string, hint: string, span: Expr["span"]): Finding =>
  finding(model, "warning", { code: "promise-bypassed", message, hint, span });

async function computedFields(model: Model, promise: NeverPromise, entity: Entity, secret: Secret): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const holder of model.entities.values()) {
    for (const { name, origin, line } of holder.fields.values()) {
      if (origin.kind !== "computed") continue;
      const read = readOf(model, origin.expr, secret);
      if (read === undefined) continue;
      const verdict = await decide(model, (world) => {
        const [record, source] = [world.scene.record(holder), world.scene.record(entity, "source")];
        return and(
          world.can("read", holder, record, name),
          carries(world, origin.expr, new Map([[THIS, present(record)]]), secret, source),
          world.holds(promise.where.get(entity.name), source),
        );
      });
      if (verdict === "unsat") continue;
      const message = `\`${name}\` is worked out from \`${read.name}\` of ${entity.name}, and can be read where the promise on line ${promise.line} hides that`;
      const hint = `Let only those read \`${name}\` who may read \`${read.name}\`, or make it \`hidden\`.`;
      findings.push(warning(model, message, hint, rowSpan(model, line)));
    }
  }
  return findings;
}

function sentBy(model: Model, promise: NeverPromise, call: Call, secret: Secret): Finding[] {
  return contentOf(call).flatMap((expr) => {
    const read = readOf(model, expr, secret);
    if (read === undefined) return [];
    const message = `The call \`${call.name}\` passes on \`${read.name}\` of ${entityOf(read.of.type)}, which the promise on line ${promise.line} hides`;
    const hint = "A promise does not cover calls. Leave the field out, unless every recipient may know it.";
    return [warning(model, message, hint, expr.span)];
  });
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
