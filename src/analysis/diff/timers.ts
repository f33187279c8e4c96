import { call, compare, node } from "../../expr/build.ts";
import type { Expr } from "../../expr/tree.ts";
import { datetimeType } from "../../expr/type.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import type { Timer } from "../../model/workflow.ts";
import { Context } from "../encoding/context.ts";
import { fieldsWritten } from "../encoding/trace.ts";
import { triggerText } from "../encoding/trace-wording.ts";
import { runOf, type Trigger, triggersOf } from "../encoding/triggers.ts";
import { World } from "../encoding/world.ts";
import { filterAsync, findAsync } from "../logic/async-lists.ts";
import { and, not, type Term } from "../logic/term.ts";
import { withArticle } from "../reporting/wording.ts";
import { dependenciesOf } from "../usage/dependencies.ts";
import { type AccessChange, gain, SYSTEM } from "./access-change.ts";
import type { Equivalence } from "./equivalence.ts";
import { type Both, isInBoth, OTHER_SIDE, type Side } from "./versions.ts";

type TimerTrigger = Trigger & { readonly kind: "timer" };

const daysApart = ({ weekday, monthDay }: Timer & { kind: "calendar" }): number => (monthDay ? 28 : weekday ? 7 : 1);

/** Whether the timer of `side` may fire sooner than the other, or more often. */
export async function firesSooner(
  equivalence: Equivalence,
  triggers: Both<TimerTrigger>,
  side: Side,
): Promise<boolean> {
  const other = OTHER_SIDE[side];
  const [ours, theirs] = [triggers[side].timer, triggers[other].timer];
  if (ours.kind === "every" && theirs.kind === "every")
    return (["months", "days", "minutes"] as const).some((unit) => ours.period[unit] < theirs.period[unit]);
  if (ours.kind === "calendar" && theirs.kind === "calendar") return daysApart(ours) < daysApart(theirs);
  if (!("expr" in ours && "expr" in theirs) || ours.kind !== theirs.kind) return true;
  if (await equivalence.sameParts(triggers.old.timer, triggers.new.timer)) return false;
  const moment = (expr: Expr): Expr =>
    ours.kind === "at" ? expr : call(datetimeType, "shift", node(datetimeType, { kind: "now" }), expr);
  const isDue = (expr: Expr): Expr =>
    compare(moment(expr), "<=", node(datetimeType, { kind: "variable", name: "$then" }));
  return equivalence.possible((worlds) => {
    const { context } = worlds.old;
    const record = context.record(triggers.old.entity);
    const then = [["$then", context.store.read({ key: "then", type: datetimeType, neverEmpty: true })]] as const;
    return and(
      worlds[side].holds(isDue(ours.expr), record, then),
      not(worlds[other].holds(isDue(theirs.expr), record, then)),
    );
  });
}

/** Timers that took a right to some record away, and do so later or not at all. */
export async function delayedExpiries(equivalence: Equivalence): Promise<AccessChange[]> {
  const { models, entities } = equivalence.versions;
  const timersIn = (side: Side): TimerTrigger[] => triggersOf(models[side]).filter((one) => one.kind === "timer");
  const [olds, news, gains] = [timersIn("old"), timersIn("new"), [] as AccessChange[]];
  const kept = entities.filter(isInBoth);
  for (const old of olds) {
    const owner = kept.find((pair) => pair.old === old.entity)?.new;
    if (owner === undefined) continue;
    const inTime = await filterAsync(
      news,
      async (next) => next.entity === owner && !(await firesSooner(equivalence, { old, new: next }, "old")),
    );
    const written = new Set(runOf(new World(new Context(models.old)), old).events.flatMap(fieldsWritten));
    for (const entity of kept.filter((pair) => decidesRights(models.old, written, pair.old))) {
      const operation = await findAsync(["read", "update", "delete"] as const, (right) =>
        equivalence.possible((worlds) => {
          const record = worlds.old.context.record(entity.old, "protected");
          const may = (side: Side, world: World): Term =>
            and(
              world.exists(entity[side], record),
              world.seenBy(worlds[side].me).rights.can(right, entity[side], record),
            );
          const revokes = (side: Side, timer: Trigger): Term => {
            const { starts, completes, end } = runOf(worlds[side], timer);
            return and(starts, completes, not(may(side, end)));
          };
          const stays = inTime.map((next) => not(revokes("new", next)));
          return and(may("old", worlds.old), revokes("old", old), may("new", worlds.new), ...stays);
        }),
      );
      if (operation === undefined) continue;
      const summary = `Users may gain: ${operation} ${withArticle(entity.new.name)} after ${triggerText(old)} ended that right`;
      const example = "The timer is gone, fires later, or takes less away.";
      gains.push(gain({ role: SYSTEM, operation, entity: entity.new.name, certain: false, summary, example }));
    }
  }
  return gains;
}

/** Whether writing these fields may delete a record of the entity, or change what its grants read. */
function decidesRights(model: Model, written: ReadonlySet<Field>, entity: Entity): boolean {
  const read = entity.grants.flatMap(({ where }) => [...dependenciesOf(model, where)]);
  return [entity.fields.get("id"), ...read].some((field) => field !== undefined && written.has(field));
}
