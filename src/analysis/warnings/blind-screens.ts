import type { Problem } from "../../expr/problem.ts";
import { entityOf } from "../../expr/type.ts";
import { conjunctsOf, nodesOf } from "../../expr/walk.ts";
import { grantsDeciding, isGranted } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import { figurePaths, isFigure } from "../../model/figures.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { type EntityPanel, hasEntity, operationOf } from "../../model/screen.ts";
import { isTakenBy, rowsOf } from "../../plan/transitions.ts";
import type { World } from "../encoding/world.ts";
import { and, or, type Term, TRUE } from "../logic/term.ts";
import { wordSpan } from "../reporting/source-text.ts";
import { code, quotedFrom } from "../reporting/wording.ts";
import { type EntityField, fieldAt } from "../usage/dependencies.ts";
import { type Holder, likelyHolders, soleHolder, someMay, someoneWho } from "./holders.ts";
import { isImpossible } from "./questions.ts";

const SCREENS = 2;

/** Screens that show, or choose their records by, what the roles under `For` may not read. */
export async function* blindScreens(model: Model): AsyncGenerator<Problem> {
  for (const panel of model.open.includes(SCREENS)
    ? []
    : model.panels.filter(hasEntity).filter(({ line }) => line > 0)) {
    const entity = entityNamed(model, panel.entity);
    const problems: Problem[] = [];
    for (const role of panel.roles) {
      const problem = await uselessTo(model, panel, entity, role);
      if (problem) problems.push(problem);
    }
    yield* problems.length > 0 ? problems : blankFields(model, panel, entity);
    if (problems.length === 0) yield* idleControls(model, panel, entity);
  }
}

async function uselessTo(model: Model, panel: EntityPanel, entity: Entity, role: string): Promise<Problem | undefined> {
  const holders = likelyHolders(model, role);
  const operation = operationOf(panel.shows);
  const problem = (fault: string, grant: string): Problem => ({
    code: "blind-screen",
    message: `${someoneWho(role)} is shown ${code(panel.route)}, but ${fault}`,
    hint: `Let ${code(role)} ${operation} ${grant} in section 6, or take the role out of \`For\`.`,
    span: wordSpan(model, panel.line, role),
  });
  if (!holders.some(({ held }) => isGranted(entity, held, operation)))
    return problem(`may ${operation} no ${entity.name}`, entity.name);
  if (operation !== "read") return undefined;

  const withheld = essentialsOf(model, panel, entity).find((read) => !mayRead(holders, read));
  if (withheld) return problem(`may not read ${nameOf(withheld)}, which it is built on`, "that field");
  const { where } = panel;
  if (where === undefined || !(await showsNothing(model, panel, entity, holders))) return undefined;
  return problem(`may read no ${entity.name} with ${quotedFrom(model, where.span)}`, "those records");
}

/** Without one of these the screen is empty or means nothing. */
function essentialsOf(
  model: Model,
  { shows, where, pageEntity, listField }: EntityPanel,
  entity: Entity,
): EntityField[] {
  const paths = isFigure(shows) ? figurePaths(shows) : ["by" in shows && shows.by, "from" in shows && shows.from];
  const list = pageEntity && listField ? along(model, entityNamed(model, pageEntity), listField) : [];
  const tests = conjunctsOf(where).filter(({ kind }) => kind === "compare" || kind === "in" || kind === "field");
  return [
    ...list,
    ...paths.flatMap((path) => (path ? along(model, entity, path) : [])),
    ...tests.flatMap(nodesOf).flatMap((node) => fieldAt(model, node) ?? []),
  ];
}

/** Whether the screen's `Where` picks only records of which they may not read this field, or without one anything. */
async function showsNothing(
  model: Model,
  { where }: EntityPanel,
  entity: Entity,
  holders: readonly Holder[],
  field?: string,
): Promise<boolean> {
  const grants = holders.flatMap(({ held }) => grantsDeciding(entity, held, "read", field));
  if (where === undefined || grants.some((grant) => !grant.where)) return false;
  const hasNone = (reads: (world: World, record: Term) => Term): Promise<boolean> =>
    isImpossible(model, entity, (start, record) => {
      const worlds = holders.map((holder) => start.as(holder.given));
      return or(...worlds.map((world) => and(world.holds(where, record), reads(world, record))));
    });
  return (
    (await hasNone((world, record) => world.rights.can("read", entity, record, field))) &&
    !(await hasNone((world, record) => (field === undefined ? TRUE : world.rights.can("read", entity, record))))
  );
}

/** On a record's page, roles each see their own part, so there one reader is enough. */
async function* blankFields(model: Model, panel: EntityPanel, entity: Entity): AsyncGenerator<Problem> {
  const { shows, roles, fields, sort, where, line } = panel;
  if (shows.kind === "form") return;
  const totalled = panel.totals.map(({ field }) => field);
  const paths = [...fields, ...totalled, ...sort, ...(shows.kind === "filter" ? shows.paths : [])].map((path) =>
    along(model, entity, path.replace(/^-/, "")),
  );
  const tested = nodesOf(where).flatMap((node) => fieldAt(model, node) ?? []);
  const everyone = (): Holder[] => [...model.roles.keys()].map((role) => soleHolder(model, role));
  const together = {
    who: `No role${roles.length > 0 ? " under `For`" : ""} may`,
    holders: roles.length > 0 ? roles.flatMap((role) => likelyHolders(model, role)) : everyone(),
  };
  const singly = roles.map((role) => ({ who: `${someoneWho(role)} may not`, holders: likelyHolders(model, role) }));
  const audiences = roles.length === 1 ? singly : [together, ...(shows.kind === "record" ? [] : singly)];
  for (const { who, holders } of audiences) {
    for (const path of [...paths, tested]) {
      const [first] = path === tested ? [] : path;
      const isBlank = first !== undefined && (await showsNothing(model, panel, entity, holders, first.field.name));
      const withheld = isBlank ? first : path.find((read) => !mayRead(holders, read));
      if (withheld === undefined) continue;
      yield {
        code: "blind-screen",
        message: `${who} read ${nameOf(withheld)} of any record on this screen, so it is always empty for them`,
        hint: "Grant `read` on that field, or take it out of this row.",
        span: wordSpan(model, line, withheld.field.name),
      };
    }
  }
}

/** `Edits` and `Buttons` are often for only some of those who see a list, so one role is enough. */
function* idleControls(model: Model, { roles, edits, buttons, line }: EntityPanel, entity: Entity): Generator<Problem> {
  const holders = (roles.length > 0 ? roles : [...model.roles.keys()]).flatMap((role) => likelyHolders(model, role));
  const problem = (name: string, verb: string, hint: string): Problem => ({
    code: "blind-screen",
    message: `No role${roles.length > 0 ? " under `For`" : ""} may ${verb} ${code(name)}, so this screen never offers it`,
    hint,
    span: wordSpan(model, line, name),
  });
  for (const name of edits.filter((field) => !someMay(holders, "update", entity, field)))
    yield problem(name, "change", "Grant `update` on that field, or take it out of `Edits`.");
  for (const action of buttons) {
    if (rowsOf(entity, action).some((row) => holders.some(({ held }) => isTakenBy(row, held)))) continue;
    yield problem(action, "take", "Name a role under that action's `Who`, or take it out of `Buttons`.");
  }
}

const mayRead = (holders: readonly Holder[], { entity, field }: EntityField): boolean =>
  someMay(holders, "read", entity, field.name);

const nameOf = ({ entity, field }: EntityField): string => code(`${entity.name}.${field.name}`);

/** The fields along a dotted path. */
function along(model: Model, entity: Entity, path: string): EntityField[] {
  const [name = "", ...rest] = path.split(".");
  const field = fieldNamed(entity, name);
  const further = rest.length > 0 ? along(model, entityNamed(model, entityOf(field.type)), rest.join(".")) : [];
  return [{ entity, field }, ...further];
}
