import { andThen, inTurn } from "../../expr/answer.ts";
import { USER } from "../../expr/tree.ts";
import type { Answer } from "../../expr/world.ts";
import { fieldNamed } from "../../model/lookup.ts";
import { timerPlans } from "../../plan/timers.ts";
import { type Affected, affectedByAll, type WritePlan } from "../../plan/write-plan.ts";
import { type Fault, refuseAny } from "../context/refusal.ts";
import { notifiedTopic, TOPICS } from "../context/topics.ts";
import { erase } from "../forgetting/erasure.ts";
import { keepVisitorLanguages } from "../outbox/visitor-languages.ts";
import { mapInSlices } from "../scheduling/time-slice.ts";
import { type Change, netChange } from "../workspace/change.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { accountFaults, closeAccounts } from "./accounts.ts";
import { settleAttachments } from "./attachments.ts";
import { callerAfter, noteChangedRoles } from "./current-caller.ts";
import { hasConditionalReferences, outdatedReferences } from "./references.ts";
import { stillInUse } from "./removal.ts";
import { missingAtEnd } from "./required.ts";
import { brokenRules } from "./rules.ts";
import { storeCounters } from "./serials.ts";
import { scheduleTimers } from "./timers.ts";
import type { WriteTransaction } from "./write-transaction.ts";

/** All that comes after a write's last effect. */
export async function conclude(tx: WriteTransaction): Promise<void> {
  if (tx.concluded) return;
  const { workspace } = tx;
  if (!workspace.computed.isSettled) await workspace.computed.settle();
  const changes = await mapInSlices([...workspace.cache.touched], netChange);
  const affected = affectedByAll(tx.plans);
  const conclusion: Conclusion = { tx, workspace, changes, affected };
  const faults: Fault[][] = [];
  await inTurn(CHECKS, (check) => andThen(check(conclusion), (found) => found && faults.push(found)));
  if (faults.length > 0) refuseAny(faults.flat());
  refuseAny(tx.passingFaults);
  await storeChanges(tx, changes, affected);
  return tx.end(changes, callerAfter(workspace, changes));
}

interface Conclusion {
  readonly tx: WriteTransaction;
  readonly workspace: Workspace;
  readonly changes: readonly Change[];
  readonly affected: Affected;
}

/** Each gives `false` where it has nothing to look at. */
const CHECKS: readonly ((conclusion: Conclusion) => Answer<Fault[] | false>)[] = [
  // First, so that no other transaction can come to depend on these changes once their dependents have been found.
  ({ workspace, changes }) => andThen(workspace.lockForChanges(changes), () => false),
  ({ workspace, changes }) => changes.some(isDeletion) && stillInUse(workspace, changes),
  ({ tx, changes, affected }) => {
    const missing = mapInSlices(changes, (change) => {
      requirePlanned(tx.plans, affected, change);
      return missingAtEnd(tx, change);
    });
    return andThen(missing, (each) => each.some(({ length }) => length > 0) && each.flat());
  },
  ({ tx, changes }) =>
    changes.some(({ entry }) => hasConditionalReferences(entry.entity)) && outdatedReferences(tx, changes),
  ({ tx, changes, affected: { rules } }) => rules.length > 0 && brokenRules(tx, changes, rules),
  ({ workspace, changes }) => changes.some(isOfAccount) && accountFaults(workspace, changes),
];

const STORES: readonly ((conclusion: Conclusion) => Answer<unknown>)[] = [
  ({ workspace }) => storeCounters(workspace),
  ({ tx, workspace, changes, affected }) =>
    timerPlans(workspace.model).size > 0 && scheduleTimers(tx, changes, affected.timers),
  ({ tx }) => tx.journal.store(tx.context),
  ({ tx, workspace, changes }) => workspace.model.languages.length > 1 && keepVisitorLanguages(tx.context, changes),
  ({ tx }) => !tx.calls.isEmpty && tx.calls.store().then(() => tx.topics.add(TOPICS.calls)),
  ({ workspace }) => workspace.cache.store(),
  ({ workspace, changes }) => settleAttachments(workspace, changes),
  ({ tx }) => tx.forgotten.size > 0 && eraseForgotten(tx),
  ({ workspace, changes }) => changes.some(isOfAccount) && settleAccounts(workspace, changes),
];

/** Stores the records with their timers, history and calls. The caller sees to it that the rules hold. */
export function storeChanges(tx: WriteTransaction, changes: readonly Change[], affected: Affected): Answer<void> {
  const conclusion: Conclusion = { tx, workspace: tx.workspace, changes, affected };
  return inTurn(STORES, (store) => store(conclusion));
}

async function eraseForgotten({ workspace, transaction, forgotten, calls, topics }: WriteTransaction): Promise<void> {
  const told = await erase(workspace, transaction, forgotten, calls.wordedAfter(forgotten));
  for (const user of told) topics.add(notifiedTopic(user));
}

async function settleAccounts(workspace: Workspace, changes: readonly Change[]): Promise<void> {
  await noteChangedRoles(workspace, changes);
  await closeAccounts(workspace, changes);
}

const isDeletion = ({ entry }: Change): boolean => entry.phase === "deleted";

const isOfAccount = ({ entry }: Change): boolean => entry.entity.name === USER;

/** Only the plans' rules are checked, so a change that no plan foresaw must never be stored. */
function requirePlanned(plans: readonly WritePlan[], { fields }: Affected, change: Change): void {
  const { entity } = change.entry;
  const isPlanned =
    change.from && change.to
      ? change.fields.every((name) => fields.has(fieldNamed(entity, name)))
      : plans.some(({ footprint }) => footprint.listed.has(entity.name));
  if (!isPlanned) throw new Error(`No plan foresaw this change to ${entity.name}: ${change.fields.join(", ")}`);
}
