import { APPLICATION } from "../../engine/context/caller.ts";
import type { Expr } from "../../expr/tree.ts";
import { conjunctsOf } from "../../expr/walk.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { reachesOf } from "../../model/reach.ts";
import type { RecordRef } from "../../model/scenario.ts";
import { unlessRefused } from "../scenarios/breaches.ts";
import { note } from "./experience.ts";
import { leversOf } from "./levers.ts";
import type { Session } from "./session.ts";

/** What tells records apart for an exploration. */
export interface Situation {
  /** The entity, the state, and which parts of its `be` rows hold. */
  readonly name: string;
  /** From 1 up. It is high where a part holds that seldom does, and the record can still move on. */
  readonly promise: number;
  /** It is in a final state, and no other record can make a further part hold. */
  readonly isOver: boolean;
  /** The kinds of move, such as `delete Line`, that could make a further part hold. */
  readonly wanted: readonly string[];
  /** Those that could undo a part that seldom holds. */
  readonly harmful: readonly string[];
}

/** One in this many. */
export const RARE = 5;
const MOST_PROMISE = 12;

/** The conditions that the entity's `be` rows are made of. */
export const testsOf = memoize(({ invariants }: Model) =>
  memoize(({ name }: Entity): Expr[] => {
    const partsOf = (expr: Expr): Expr[] =>
      conjunctsOf(expr).flatMap((part) => (part.kind === "or" ? part.operands.flatMap(partsOf) : part));
    return invariants.flatMap(({ entity, where }) => (entity === name ? partsOf(where) : []));
  }),
);

const movesChanging = memoize((model: Model) =>
  memoize((test: Expr): string[] => {
    const kinds = { create: ["create", "delete"], update: ["update"], advance: [] };
    return leversOf(model, [test]).flatMap((lever) => kinds[lever.kind].map((kind) => `${kind} ${lever.entity.name}`));
  }),
);

export async function situationOf(session: Session, record: RecordRef): Promise<Situation> {
  const { model, player, experience } = session;
  const entity = entityNamed(model, record.entity);
  const state = session.stateOf(record);
  let [results, rarity, hangsOnOthers] = ["", 1, false];
  const [wanted, harmful]: [string[], string[]] = [[], []];
  for (const [index, test] of testsOf(model)(entity).entries()) {
    const holds = (await unlessRefused(player.runner.value(test, APPLICATION, record.id))) === true;
    const score = experience.score(`holds ${entity.name} ${index}`);
    note(score, holds);
    results += Number(holds);
    if (holds) rarity = Math.max(rarity, score.tried / score.worked);
    else hangsOnOthers ||= reachesOf(model, test).some(({ steps }) => steps.length > 0);
    if (!holds) wanted.push(...movesChanging(model)(test));
    else if (score.tried > RARE * score.worked) harmful.push(...movesChanging(model)(test));
  }
  const isOver = !hangsOnOthers && entity.states.some(({ name, final }) => final && name === state);
  return {
    name: `${entity.name} ${state ?? ""} ${results}`,
    wanted,
    harmful,
    isOver,
    promise: isOver ? 1 : Math.min(rarity, MOST_PROMISE),
  };
}
