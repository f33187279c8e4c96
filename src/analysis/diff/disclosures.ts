import { printExpr } from "../../expr/print.ts";
import type { Expr } from "../../expr/tree.ts";
import { isLinkType, itemType } from "../../expr/type.ts";
import { freeVariables, someNode } from "../../expr/walk.ts";
import type { Call, DocumentCall, InboundCall, OutgoingCall, Recipient } from "../../model/call.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { ANYONE } from "../../model/permissions.ts";
import { fieldRead } from "../../model/storage.ts";
import type { Template } from "../../model/template.ts";
import { dependsOn, onRecord } from "../encoding/data-flow.ts";
import { addressesOf, isAmongUsers, isRecipient, readerIn, recipientsOf } from "../encoding/recipients.ts";
import { writableFields } from "../encoding/requests.ts";
import type { World } from "../encoding/world.ts";
import { filterAsync, someAsync } from "../logic/async-lists.ts";
import { and, not, type Term } from "../logic/term.ts";
import { code, quotedFrom } from "../reporting/wording.ts";
import { contentOf, dependenciesOf, formulasOf, guardedFields } from "../usage/dependencies.ts";
import { type AccessChange, atLine, gain, SYSTEM } from "./access-change.ts";
import type { Equivalence } from "./equivalence.ts";
import { type Both, fieldPairs, isInBoth, type Side } from "./versions.ts";

/** The values that reach someone anew without a new right: through a formula, a default, a serial or a call. */
export async function disclosures(equivalence: Equivalence): Promise<AccessChange[]> {
  const { entities, calls } = equivalence.versions;
  const gains: AccessChange[] = [];
  for (const entity of entities.filter(isInBoth)) {
    for (const field of fieldPairs(entity).filter(isInBoth)) gains.push(...(await inField(equivalence, entity, field)));
  }
  for (const { old, new: next } of calls.filter(isInBoth)) {
    if (old.kind !== "inbound" && next.kind !== "inbound" && next.kind !== "document")
      gains.push(...(await inCall(equivalence, { old, new: next })));
  }
  for (const { old, new: next } of calls) {
    if (next?.kind === "document") gains.push(...(await inKeptDocument(equivalence, old, next)));
    if (next?.kind === "inbound") gains.push(...(await inAnswer(equivalence, old, next)));
  }
  return gains;
}

/** The values that are put together in a text, so that rewording the rest of it shows nothing new. */
function piecesOf(expr: Expr): Expr[] {
  if (expr.kind === "call" && ["concat", "toText", "format"].includes(expr.primitive))
    return expr.args.flatMap(piecesOf);
  if (expr.kind !== "query" || expr.aggregate !== "collect" || expr.value === undefined) return [expr];
  return piecesOf(expr.value).map((value) => ({ ...expr, value }));
}

const notAmong = (equivalence: Equivalence, exprs: Both<readonly Expr[]>): Promise<Expr[]> =>
  filterAsync(exprs.new, async (next) => {
    const field = next.kind === "field" ? fieldRead(equivalence.versions.model, next) : undefined;
    // Telling two values apart takes the solver far longer than seeing that they are one, so the likeliest come first.
    const text = printExpr(next);
    const olds = new Set([...exprs.old.filter((old) => printExpr(old) === text), ...exprs.old]);
    return !(await someAsync([...olds], (old) => equivalence.sameValue({ old, new: next }, field)));
  });

const newPieces = (equivalence: Equivalence, exprs: Both<readonly Expr[]>): Promise<Expr[]> =>
  notAmong(equivalence, { old: exprs.old.flatMap(piecesOf), new: exprs.new.flatMap(piecesOf) });

/** Whether the expression reads something that the reader may not. */
function exposes(world: World, expr: Expr, record: Term | undefined): Term {
  const reader = world.seenBy(readerIn(world.context));
  const mayRead = (entity: Entity, { name }: Field, id: Term): Term => reader.rights.can("read", entity, id, name);
  return dependsOn(onRecord(world, expr, record), {
    has: ({ origin }) => origin.kind !== "computed" && origin.kind !== "via",
    at: (entity, field, id) => not(mayRead(entity, field, id)),
    stopsAt: mayRead,
    filters: "all",
  });
}

async function inField(equivalence: Equivalence, entity: Both<Entity>, field: Both<Field>): Promise<AccessChange[]> {
  const { model } = equivalence.versions;
  const { name, line, origin } = field.new;
  const about = { entity: entity.new.name, fields: [name], example: atLine(line), certain: false };
  const title = `${code(name)} of ${entity.new.name}`;
  for (const piece of await newPieces(equivalence, { old: formulasOf(field.old), new: formulasOf(field.new) })) {
    const isShown = await equivalence.possible(({ new: world }) => {
      const record = world.context.record(entity.old);
      return and(
        world.seenBy(readerIn(world.context)).rights.can("read", entity.new, record, name),
        exposes(world, piece, record),
      );
    });
    const summary = `Readers of ${title} may gain: it shows ${quoted(equivalence, piece)}, which is hidden from them`;
    if (isShown) return [gain({ ...about, role: "readers", operation: "read", summary })];
  }
  const isChosenByCallers = writableFields(entity.new, "create").includes(field.new);
  if (origin.kind !== "input" || isChosenByCallers || !guardedFields(model).has(field.new)) return [];
  if (await equivalence.sameValue({ old: field.old.default, new: field.new.default }, field.new)) return [];
  const summary = `Creators may gain: ${title} starts with another value, and rights or rules depend on it`;
  return [gain({ ...about, role: "creators", operation: "create", summary })];
}

/** A document that is only rendered on request shows nobody more than they may read. A kept one has its field's readers. */
async function inKeptDocument(
  equivalence: Equivalence,
  old: Call | undefined,
  next: DocumentCall,
): Promise<AccessChange[]> {
  const { versions } = equivalence;
  if (next.keepIn === undefined) return [];
  const entity = entityNamed(versions.model, next.entity);
  const field = fieldNamed(entity, next.keepIn);
  const before =
    old?.kind === "document" && old.keepIn
      ? entityNamed(versions.models.old, old.entity).fields.get(old.keepIn)
      : undefined;
  const shownBefore =
    old?.kind === "document" && before && versions.successorOf(before) === field ? contentOf(old) : [];
  for (const piece of await newPieces(equivalence, { old: shownBefore, new: contentOf(next) })) {
    const isShown = await equivalence.possible(({ new: world }) => {
      const record = world.context.record({ name: world.layout.table(entity.name) });
      return and(
        world.seenBy(readerIn(world.context)).rights.can("read", entity, record, field.name),
        exposes(world, piece, record),
      );
    });
    if (!isShown) continue;
    const shows = `${code(next.name)} shows ${quoted(equivalence, piece)}, which is hidden from them`;
    const summary = `Readers of ${code(field.name)} of ${entity.name} may gain: the document ${shows}`;
    const about = { entity: entity.name, fields: [field.name], example: atLine(next.line), certain: false };
    return [gain({ ...about, role: "readers", operation: "read", summary })];
  }
  return [];
}

/** What is worked out from the request alone tells its sender nothing. Other `Finds` or effects may name other records. */
async function inAnswer(equivalence: Equivalence, old: Call | undefined, next: InboundCall): Promise<AccessChange[]> {
  const { name, entity, line, verification } = next;
  if (next.answers.length === 0) return [];
  const isAboutSame =
    old?.kind === "inbound" &&
    (await equivalence.sameValue({ old: old.finds, new: next.finds })) &&
    (await equivalence.sameEffects({ old: old.effects, new: next.effects }));
  const isOwn = (piece: Expr): boolean =>
    [...freeVariables(piece)].some((variable) => !variable.startsWith("request.")) ||
    someNode(piece, ({ kind }) => kind === "records" || kind === "field" || kind === "setting");
  const pieces = await newPieces(equivalence, { old: isAboutSame ? contentOf(old) : [], new: contentOf(next) });
  const role = verification.kind === "nothing" ? ANYONE : SYSTEM;
  return pieces.filter(isOwn).map((piece) => {
    const summary = `The call ${code(name)} answers ${role === ANYONE ? "anyone" : "its sender"} with ${quoted(equivalence, piece)}`;
    return gain({ role, operation: name, entity, example: atLine(line), summary });
  });
}

const quoted = ({ versions }: Equivalence, { span }: Expr): string =>
  span.end > 0 ? quotedFrom(versions.model, span) : "a value";

async function inCall(equivalence: Equivalence, call: Both<OutgoingCall>): Promise<AccessChange[]> {
  const { model } = equivalence.versions;
  const { name, entity, line } = call.new;
  const told = (text: string): AccessChange =>
    gain({ role: SYSTEM, operation: name, entity, example: atLine(line), summary: `The call ${code(name)} ${text}` });
  const recordIn = ({ context, layout }: World): Term | undefined =>
    entity === undefined ? undefined : context.record({ name: layout.table(entityNamed(model, entity).name) });
  const isForSame = equivalence.versions.entities.some(
    (pair) => pair.old?.name === call.old.entity && pair.new?.name === entity,
  );
  if (entity !== call.old.entity && !isForSame) return [told("is about another entity")];

  const gains: AccessChange[] = [];
  const reachesNewUser = (recipient: Recipient): Promise<boolean> =>
    equivalence.possible((worlds) => {
      const record = recordIn(worlds.new);
      return and(isRecipient(worlds.new, recipient, record), not(isAmongUsers(worlds.old, call.old, record)));
    });
  const addresses = await notAmong(equivalence, { old: addressesOf(call.old), new: addressesOf(call.new) });
  if (addresses.length > 0 || (await someAsync(recipientsOf(call.new), reachesNewUser)))
    gains.push(told("goes to a new recipient"));
  const destination = destinationOf(equivalence, call, "new");
  if (destination !== undefined && destination !== destinationOf(equivalence, call, "old"))
    gains.push(told(`goes to a new destination, ${code(destination)}`));

  const [signedIn, signsIn] = [signInOf(equivalence, call, "old"), signInOf(equivalence, call, "new")];
  if (signsIn !== undefined && signsIn !== signedIn) gains.push(told(`now signs in ${signsIn}`));

  const isForService = recipientsOf(call.new).length === 0;
  for (const piece of await newPieces(equivalence, { old: contentOf(call.old), new: contentOf(call.new) })) {
    const isData = dependenciesOf(model, piece).size > 0 || someNode(piece, ({ kind }) => kind === "setting");
    const isNews =
      isForService ||
      (isData && addressesOf(call.new).length > 0) ||
      (await equivalence.possible(({ new: world }) =>
        and(isAmongUsers(world, call.new, recordIn(world)), exposes(world, piece, recordIn(world))),
      ));
    const what = isLinkType(itemType(piece.type)) ? "the link " : "";
    if (isNews) gains.push(told(`passes on ${what}${quoted(equivalence, piece)}, which is new to its recipients`));
  }
  return gains;
}

/** For a service: where a call goes, with the values of records left open. */
function destinationOf({ versions }: Equivalence, calls: Both<OutgoingCall>, side: Side): string | undefined {
  const call = calls[side];
  if (call.kind === "code") return `${call.module}#${call.exported}`;
  return call.kind === "http" ? `${call.method} ${outline(versions.models[side], call.url)}` : undefined;
}

/** Where its secret goes, and with what rights it then acts. */
function signInOf({ versions }: Equivalence, calls: Both<OutgoingCall>, side: Side): string | undefined {
  const call = calls[side];
  if (call.kind !== "http" || call.signIn === undefined) return undefined;
  const { tokenUrl, clientId, secret, scope } = call.signIn;
  const shown = (parts: Template): string => code(outline(versions.models[side], parts));
  return `at ${shown(tokenUrl)} as ${shown(clientId)} with ${code(secret)}${scope.length > 0 ? ` for ${shown(scope)}` : ""}`;
}

function outline({ constants }: Model, parts: Template): string {
  const written = (expr: Expr): string => {
    if (expr.kind === "literal") return String(expr.value);
    if (expr.kind === "call") return expr.args.map(written).join("");
    if (expr.kind !== "setting") return "{…}";
    const fallback = constants.get(expr.name)?.fallback;
    return `{${expr.name}${fallback === undefined || expr.secret ? "" : ` or ${fallback}`}}`;
  };
  return parts
    .map((part) => (part.kind === "text" ? part.text : part.kind === "hole" ? written(part.expr) : "{…}"))
    .join("");
}
