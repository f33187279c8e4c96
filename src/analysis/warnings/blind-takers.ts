import type { Problem } from "../../expr/problem.ts";
import { grantsFor } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { ANYONE, MEMBER } from "../../model/permissions.ts";
import { type Taker, type Transition, takersOf } from "../../model/workflow.ts";
import { fits } from "../encoding/requests.ts";
import { and, or, TRUE } from "../logic/term.ts";
import { wordSpan } from "../reporting/source-text.ts";
import { code } from "../reporting/wording.ts";
import { type Holder, likelyHolders, someMay, someoneWho } from "./holders.ts";
import { isImpossible } from "./questions.ts";

/** Roles that `Who` names, though they cannot read any record on which they might take the action. */
export async function* blindTakers(model: Model): AsyncGenerator<Problem> {
  for (const entity of model.entities.values()) {
    for (const row of entity.transitions) {
      for (const taker of takersOf(row)) {
        const { role } = taker;
        const holders = [...likelyHolders(model, role), ...(role === ANYONE ? likelyHolders(model, MEMBER) : [])];
        if (!(await isBlind(model, entity, row, taker, holders))) continue;
        const which = someMay(holders, "read", entity) ? " for which this row fits" : "";
        yield {
          code: "blind-taker",
          message: `${someoneWho(role)} can never take ${code(row.action)} here, because they may read no ${entity.name}${which}`,
          hint: `Let ${code(role)} read those records in section 6, or take the role out of \`Who\`.`,
          span: wordSpan(model, row.line, role),
        };
      }
    }
  }
}

async function isBlind(
  model: Model,
  entity: Entity,
  row: Transition,
  { where }: Taker,
  holders: readonly Holder[],
): Promise<boolean> {
  if (holders.some(({ held }) => grantsFor(entity, held, "read").some((grant) => !grant.where))) return false;
  const neverTakes = (reading: boolean): Promise<boolean> =>
    isImpossible(model, entity, (start, record) => {
      const ways = holders.map((holder) => {
        const world = start.as(holder.given);
        const reads = reading ? world.rights.can("read", entity, record) : TRUE;
        return and(world.holds(where, record), fits(world, entity, record, row), reads);
      });
      return or(...ways);
    });
  return (await neverTakes(true)) && !(await neverTakes(false));
}
