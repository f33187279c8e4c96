import { isApplication } from "../../model/application.ts";
import type { Entity } from "../../model/entity.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { Context } from "../encoding/context.ts";
import { filterAsync } from "../logic/async-lists.ts";
import { and, FALSE, not, type Term, TRUE, truth } from "../logic/term.ts";
import { listed } from "../reporting/wording.ts";
import { mayHold, type Solution, solve } from "../solving/solve.ts";
import { type AccessChange, type Case, describe } from "./access-change.ts";
import { admitted, type ExtraAccess, type Holder, holdersIn, Right, type Scope } from "./rights.ts";
import type { Side, Versions } from "./versions.ts";

export const OPERATIONS: readonly string[] = ["read", "create", "update", "delete"];
/** Past this many sets of roles for one right, the rest are reported as one. */
const MOST_COMBINATIONS = 5;

/** Gains first. A role is named only for what it does not gain or lose together with a role that it includes. */
export async function accessChanges(versions: Versions): Promise<AccessChange[]> {
  const holders = holdersIn(versions);
  const changes: AccessChange[] = [];
  for (const side of ["new", "old"] as const) {
    for (const pair of versions.entities) {
      const entity = pair[side];
      if (entity === undefined || pair.new === undefined) continue;
      for (const verb of verbsOf(entity))
        changes.push(...(await changesIn(new Right(versions, pair, entity, verb), holders)));
    }
  }
  return changes;
}

const verbsOf = (entity: Entity): Set<string> =>
  new Set([
    ...(isApplication(entity) ? [] : OPERATIONS),
    ...entity.transitions.filter(({ who }) => who.kind === "roles").map(({ action }) => action),
  ]);

type Ask = (context: Context, scope: Scope) => ExtraAccess;

/** The scopes in which each holder has more on one side than on the other. */
type Affected = Map<Holder, readonly Scope[]>;

async function changesIn(right: Right, holders: readonly Holder[]): Promise<AccessChange[]> {
  const changed = await possible(right, right.scopes(new Context(right.versions.model)), (context, scope) =>
    right.extraAccess(context, scope),
  );
  if (changed.length === 0) return [];
  const affected: Affected = new Map();
  for (const holder of holders)
    affected.set(holder, await possible(right, changed, (context, scope) => right.extraAccess(context, scope, holder)));

  const changes: AccessChange[] = [];
  for (const [holder, own] of affected) {
    const ask: Ask = (context, scope) => beyondOthers(right, context, scope, holder, affected);
    const scopes = await possible(right, own, ask);
    if (scopes.length > 0) changes.push(describe(right, holder, scopes, await bestCase(right, scopes, ask)));
  }

  const anyRoles: Ask = (context, scope) => beyondOthers(right, context, scope, undefined, affected);
  for (let found = 0; found <= MOST_COMBINATIONS; found++) {
    const scopes = await possible(right, changed, anyRoles);
    if (scopes.length === 0) break;
    const shown = await bestCase(right, scopes, anyRoles);
    const holder = found < MOST_COMBINATIONS ? combinationIn(right, holders, shown.solution) : undefined;
    if (holder === undefined) return [...changes, describe(right, undefined, scopes, shown)];
    affected.set(holder, await possible(right, scopes, (context, scope) => right.extraAccess(context, scope, holder)));
    changes.push(describe(right, holder, affected.get(holder) ?? scopes, shown));
  }
  return changes;
}

const possible = ({ versions }: Right, scopes: readonly Scope[], ask: Ask): Promise<Scope[]> =>
  filterAsync(scopes, (scope) => mayHold(versions.model, ({ context }) => ask(context, scope).condition));

/** The holder's extra access where no lesser holder has it too. Without a holder, that of a caller with any roles. */
function beyondOthers(
  right: Right,
  context: Context,
  scope: Scope,
  holder: Holder | undefined,
  affected: Affected,
): ExtraAccess {
  const extraAccess = right.extraAccess(context, scope, holder);
  const unshared = [...affected].map(([other, scopes]) => {
    const counts = holder ? truth(isLesser(right, other, holder)) : hasRoles(right, context, other, "held");
    if (counts === FALSE || !scopes.includes(scope)) return TRUE;
    const { about, refused } = right.extraAccess(context, scope, other);
    return not(and(counts, admitted(about, right.namesIn(scope)[0]), refused));
  });
  return { ...extraAccess, condition: and(extraAccess.condition, ...unshared) };
}

function isLesser({ versions, side }: Right, lesser: Holder, holder: Holder): boolean {
  if (lesser === holder || holder.name === ANYONE) return false;
  if (lesser.name === ANYONE || lesser.name === MEMBER) return true;
  const [[own = ""], [theirs = ""]] = [holder.given?.[side] ?? [], lesser.given?.[side] ?? []];
  return own !== theirs && versions.models[side].roles.get(own)?.includes.has(theirs) === true;
}

function combinationIn(right: Right, holders: readonly Holder[], solution: Solution<ExtraAccess>): Holder | undefined {
  if (solution.result !== "sat") return undefined;
  const { witness } = solution;
  const held = holders
    .filter(({ given }) => given?.old.length || given?.new.length)
    .filter((holder) => witness.holds(hasRoles(right, witness.world.context, holder, "given")));
  const given = (side: Side): string[] => held.flatMap((holder) => holder.given?.[side] ?? []);
  return held.length < 2
    ? undefined
    : { name: listed(held.map(({ name }) => name)), given: { old: given("old"), new: given("new") } };
}

/** Whether the caller has each of the holder's roles: given, or else included in a role that is. */
function hasRoles({ versions }: Right, context: Context, { given }: Holder, how: "given" | "held"): Term {
  const worlds = versions.worlds(context);
  const has = (side: Side): Term[] =>
    (given?.[side] ?? []).map((role) =>
      worlds[side].rights[how === "given" ? "isGiven" : "holdsRole"](context.user, role),
    );
  return and(...has("old"), ...has("new"));
}

async function bestCase({ versions }: Right, scopes: readonly Scope[], ask: Ask): Promise<Case> {
  let best: Case = { scope: [], solution: { result: "unsat" } };
  for (const scope of scopes) {
    const solution = await solve(versions.model, ({ context }) => ask(context, scope));
    if (solution.result === "sat" && solution.exact) return { scope, solution };
    if (best.solution.result === "unsat") best = { scope, solution };
  }
  return best;
}
