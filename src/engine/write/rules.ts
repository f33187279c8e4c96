import type { Expr } from "../../expr/tree.ts";
import { idsOf } from "../../expr/value.ts";
import type { Answer } from "../../expr/world.ts";
import { commaList, msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { fieldNamed } from "../../model/lookup.ts";
import { WANTED } from "../../plan/finders.ts";
import type { RulePlan, RuleTest } from "../../plan/rules.ts";
import { type Fault, fault } from "../context/refusal.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import { oneOfEachKind } from "../storage/rows.ts";
import { recordsAffected } from "../workspace/affected-records.ts";
import { type Change, disturbs } from "../workspace/change.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { wordedFault } from "./error-messages.ts";
import { required } from "./required.ts";
import { doubtAfter } from "./rule-groups.ts";
import { placed, type WriteTransaction } from "./write-transaction.ts";

/** Past this many records, one query finds those that break a rule faster than the evaluator can. */
const MOST_CHECKED_SINGLY = 40;
/** Of the records that break one rule without having been named in the request, this many get a message. */
const MOST_REPORTED = 10;

export const testOf = ({ context }: Workspace, { full, quick }: RulePlan): RuleTest =>
  context.app.overlapsRuledOut ? quick : full;

/** Checks each rule on the records that were created, or for which something that it reads has changed. */
export async function brokenRules(
  tx: WriteTransaction,
  changes: readonly Change[],
  due: readonly RulePlan[],
): Promise<Fault[]> {
  const { workspace, places } = tx;
  const faults = new Map<string, Fault>();
  for (const plan of due) {
    if (!changes.some((change) => concerns(plan, change))) continue;
    let unnamed = 0;
    for (const entry of await suspectsOf(workspace, plan, changes)) {
      await yieldIfDue();
      const place = places.get(entry);
      const breach = place || unnamed < MOST_REPORTED ? await breachOf(workspace, plan, entry) : undefined;
      if (breach === undefined) continue;
      if (!place) unnamed += 1;
      tx.context.app.observer?.exercised(plan.rule);
      const broken = placed(breach, place);
      faults.set(JSON.stringify([plan.rule.line, broken]), broken);
    }
  }
  return [...faults.values()];
}

const concerns = ({ entity, reaches }: RulePlan, change: Change): boolean =>
  (change.from === undefined && change.entry.entity === entity) || reaches.some((reach) => disturbs(change, reach));

/** The fault, if the record breaks the rule. */
export async function breachOf(workspace: Workspace, plan: RulePlan, entry: Entry): Promise<Fault | undefined> {
  const { rule } = plan;
  if (entry.phase !== "live" || !(await workspace.holdsFor(entry, rule.when))) return undefined;
  if (await workspace.holdsFor(entry, testOf(workspace, plan).condition)) return undefined;
  return wordedFault(workspace, entry, rule.refusal, plainFault(plan));
}

async function suspectsOf(workspace: Workspace, plan: RulePlan, changes: readonly Change[]): Promise<Entry[]> {
  const { entity } = plan;
  const { sweep, decidedBy } = testOf(workspace, plan);
  const doubt = plan.groups && (await doubtAfter(workspace, plan.groups, changes));
  const affected = await recordsAffected(workspace, doubt?.reaches ?? plan.reaches, changes);
  if (affected !== "all") for (const id of doubt?.ids ?? []) affected.add(id);
  const own = changes.filter(({ entry }) => entry.entity === entity);
  const created = own.filter(({ from }) => from === undefined).map(({ entry }) => entry.id);
  const load = (ids: readonly number[]): Answer<Entry[]> => workspace.cache.load(entity, [...new Set(ids)]);
  if (affected !== "all" && (affected.size <= MOST_CHECKED_SINGLY || !sweep)) return load([...created, ...affected]);

  await workspace.lock("everything");
  if (!sweep) return load(await workspace.records(entity.name));
  // SQL takes `old` for the current value, so the records of which that is untrue are left to the evaluator.
  const changed = [...own.map(({ entry }) => entry), ...workspace.oldValues.entries()]
    .filter((entry) => entry.entity === entity && (affected === "all" || affected.has(entry.id)))
    .map(({ id }) => id);
  if (decidedBy && affected !== "all") {
    // Or else each record of a group would go over the whole group.
    await workspace.cache.flush(new Set([entity.name]));
    const samples = await oneOfEachKind(workspace.context, entity, [...affected], decidedBy);
    const broken = idsOf(await workspace.lookUp(sweep.some, new Map([[WANTED, samples]])));
    if (broken.length === 0) return load([...created, ...changed]);
  }
  const found =
    affected === "all"
      ? await workspace.lookUp(sweep.all, new Map())
      : await workspace.lookUp(sweep.some, new Map([[WANTED, [...affected]]]));
  return load([...created, ...changed, ...idsOf(found).slice(0, changed.length + MOST_REPORTED)]);
}

/** The rule itself is never quoted: it may be about what the caller must not know. */
function plainFault({ entity, rule }: RulePlan): Fault {
  const { check, field } = rule;
  if (check.kind === "noOverlap") return fault("RULE_BROKEN", msg("write.overlap", { entity }), field);
  if (check.kind === "condition") {
    if (field === undefined) return fault("RULE_BROKEN", msg("write.rule", { entity }));
    if (rule.refusal?.code === "REQUIRED") return required(fieldNamed(entity, field));
    return fault("RULE_BROKEN", msg("write.fieldRule", { field: fieldNamed(entity, field), entity }), field);
  }
  const keys = check.keys.flatMap((key) => plainField(entity, key) ?? []);
  const id = keys.length === check.keys.length ? "write.notUnique" : "write.sameValues";
  return fault("NOT_UNIQUE", msg(id, { entity, fields: commaList(keys) }), field);
}

/** The record's own field, if the key is no more than that, in whichever letter case. */
function plainField(entity: Entity, key: Expr): Field | undefined {
  const [inner] = key.kind === "call" && ["fold", "lower", "upper", "trim"].includes(key.primitive) ? key.args : [];
  if (inner) return plainField(entity, inner);
  const field = key.kind === "field" && key.of.kind === "variable" ? fieldNamed(entity, key.name) : undefined;
  return field?.hidden ? undefined : field;
}
