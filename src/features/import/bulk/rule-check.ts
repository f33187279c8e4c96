import type { Fault } from "../../../engine/context/refusal.ts";
import { recordsAffected, Trail } from "../../../engine/workspace/affected-records.ts";
import type { Change } from "../../../engine/workspace/change.ts";
import type { Entry } from "../../../engine/workspace/record-cache.ts";
import type { Workspace } from "../../../engine/workspace/workspace.ts";
import { breakingAmong, suspectsAmong } from "../../../engine/write/rule-sweep.ts";
import { breachOf, testOf } from "../../../engine/write/rules.ts";
import { entityOf } from "../../../expr/type.ts";
import { valueInMessage } from "../../../expr/value-types.ts";
import { msg } from "../../../messages/message.ts";
import { fieldNamed } from "../../../model/lookup.ts";
import type { Model } from "../../../model/model.ts";
import { reachOf } from "../../../model/reach.ts";
import { ruleInputs } from "../../../model/rule-condition.ts";
import { looksBack } from "../../../plan/item-dependents.ts";
import { referenceFields } from "../../../plan/references.ts";
import type { RulePlan } from "../../../plan/rules.ts";
import { shownText } from "../formats/grid.ts";
import type { ImportFault } from "../input/faults.ts";
import type { Job } from "./job.ts";
import { inSlices } from "./source-rows.ts";

interface Check {
  readonly plan: RulePlan;
  /** It reads nothing that another row could still change. */
  readonly isLocal: boolean;
  /** It reads `old`, which only the batch that makes a change knows. */
  readonly looksBack: boolean;
  readonly trail: Trail;
  /** The records to check at the end, besides those that were created. */
  suspects: Set<number> | "all";
}

/**
 * Rules hold at the end of the transaction, and need not between two batches: shares may add up to 100 only with the
 * last row. So each batch notes the records that it affects, and they are checked once all rows are in.
 */
export class RuleCheck {
  readonly #job: Job;
  readonly #checks: readonly Check[];

  constructor(job: Job) {
    const { model } = job.context.app;
    this.#job = job;
    this.#checks = job.affected.rules.map((plan) => ({
      plan,
      isLocal: isLocal(model, plan),
      looksBack: ruleInputs(plan.rule).some(looksBack),
      trail: new Trail(),
      suspects: new Set(),
    }));
  }

  async afterBatch(workspace: Workspace, changes: readonly Change[], fresh: readonly Entry[]): Promise<void> {
    for (const check of this.#checks) {
      const { plan } = check;
      const isImported = plan.entity === this.#job.rowReader.entity;
      if (check.isLocal && isImported) await this.#report(workspace, plan, fresh);
      if (isImported && this.#job.beganEmpty) continue;
      // What is checked at the end needs to be found only once.
      const trail = check.isLocal || check.looksBack ? undefined : check.trail;
      const affected = await recordsAffected(workspace, plan.reaches, changes, trail);
      if (affected === "all") check.suspects = "all";
      const changed = (): number[] =>
        changes.filter(({ entry }) => entry.entity === plan.entity).map(({ entry }) => entry.id);
      const existing = [...(affected === "all" ? changed() : affected)].filter((id) => !this.#isCreated(plan, id));
      if (check.isLocal || check.looksBack) {
        await this.#report(workspace, plan, await workspace.cache.load(plan.entity, existing));
      } else if (check.suspects !== "all") for (const id of existing) check.suspects.add(id);
    }
  }

  /** Where rows have been refused, other records would be blamed for their absence. */
  async atEnd(): Promise<void> {
    const job = this.#job;
    const rowsAreMissing = !job.faults.isEmpty;
    for (const check of this.#checks) {
      const isImported = check.plan.entity === job.rowReader.entity;
      if (check.isLocal || (rowsAreMissing && !isImported)) continue;
      if (check.suspects === "all") {
        const all = await job.beginBatch().workspace.records(check.plan.entity.name);
        await this.#sweep(
          check,
          all.filter((id) => !(check.looksBack && isImported && job.matched.has(id))),
        );
      } else {
        if (isImported) await this.#sweep(check, job.created.ids());
        await this.#sweep(check, check.suspects);
      }
    }
  }

  async #sweep({ plan }: Check, all: Iterable<number>): Promise<void> {
    for (const slice of inSlices(all)) {
      const { workspace } = this.#job.beginBatch();
      const test = testOf(workspace, plan);
      const areNew = slice.every((id) => this.#isCreated(plan, id));
      const ids = await suspectsAmong(workspace, areNew ? test.newSuspects : test.suspects, slice);
      if (plan.entity === this.#job.rowReader.entity) await this.#job.recall(workspace, ids);
      await this.#report(workspace, plan, await breakingAmong(workspace, plan, test, ids));
    }
  }

  #isCreated({ entity }: RulePlan, id: number): boolean {
    return entity === this.#job.rowReader.entity && this.#job.created.has(id);
  }

  async #report(workspace: Workspace, plan: RulePlan, entries: readonly Entry[]): Promise<void> {
    for (const entry of entries) {
      const breach = await breachOf(workspace, plan, entry);
      if (breach) this.#job.faults.add(await this.#locate(workspace, plan, entry, withRuleNamed(breach, plan)));
    }
  }

  /** A record that no row stands for is named, and blamed on the last row that points to it. */
  async #locate(workspace: Workspace, plan: RulePlan, entry: Entry, breach: Fault): Promise<ImportFault> {
    const job = this.#job;
    const { entity } = job.rowReader;
    const row = entry.entity === entity ? job.rowOf(entry.id) : undefined;
    if (row !== undefined) {
      const read = reachOf(workspace.model, ruleInputs({ ...plan.rule, when: undefined })).flatMap(
        ({ steps, fields }) => (steps.length === 0 ? [...fields] : []),
      );
      const column = [breach.field, ...read]
        .map((name) => job.rowReader.columnOf(name))
        .find((one) => one !== undefined);
      const field = column?.target.field;
      const value = field && (await workspace.field(entity.name, entry.id, field.name));
      const text = field && shownText(valueInMessage(field.type, value ?? null, workspace.timeZone));
      return { ...breach, row, column: column?.header, value: text };
    }
    const message = msg("import.inRecord", { entity: entry.entity, id: entry.id, fault: breach.message });
    const named = { ...breach, field: undefined, message };
    for (const field of referenceFields(entity).filter(({ type }) => entityOf(type) === entry.entity.name)) {
      const pointing = await workspace.pointingAt(entity, field, [entry.id]);
      const last = pointing.reduce((latest, id) => Math.max(latest, job.rowOf(id) ?? 0), 0);
      if (last > 0)
        return { ...named, row: last, column: job.rowReader.columnOf(field.name)?.header, value: String(entry.id) };
    }
    return named;
  }
}

function isLocal(model: Model, { entity, rule }: RulePlan): boolean {
  const isSettled = (name: string): boolean => {
    const { origin, type } = fieldNamed(entity, name);
    return origin.kind !== "computed" && entityOf(type) !== entity.name;
  };
  const reaches = reachOf(model, ruleInputs(rule));
  return (
    rule.check.kind === "condition" &&
    reaches.every(
      ({ steps, fields, entity: read }) => steps.length === 0 && read === entity.name && [...fields].every(isSettled),
    )
  );
}

/** Whoever imports on the command line has the specification, so they are told which of its rules it is. */
function withRuleNamed(breach: Fault, { rule }: RulePlan): Fault {
  if (breach.worded || rule.check.kind !== "condition") return breach;
  return {
    ...breach,
    message: msg("import.ruleNamed", { fault: breach.message, rule: rule.text.replaceAll("`", ""), line: rule.line }),
  };
}
