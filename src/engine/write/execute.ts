import { andThen, inTurn } from "../../expr/answer.ts";
import { THIS } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import type { Answer, Variables } from "../../expr/world.ts";
import { msg } from "../../messages/message.ts";
import { LIMITS } from "../../model/limits.ts";
import { memoize } from "../../model/lookup.ts";
import type { Transition } from "../../model/workflow.ts";
import { BY_CALLER, BY_EFFECT, type Policy } from "../../plan/policies.ts";
import type { StepKind, WriteStep } from "../../plan/steps.ts";
import { planOf, type WritePlan } from "../../plan/write-plan.ts";
import { Refused, refuseAny, refused } from "../context/refusal.ts";
import { answersToKeep } from "../history/stored-changes.ts";
import { storableOrRefuse } from "../storage/field-values.ts";
import { type Entry, fieldsAltered } from "../workspace/record-cache.ts";
import { type Choice, chooseAction, chooseFirstRow, reactionsTo } from "./actions.ts";
import { readValues, sortInput } from "./input.ts";
import { openingRow } from "./opening.ts";
import {
  authorise,
  findVisible,
  grantsHoldingIn,
  requireCoverage,
  requireGrant,
  requireVersion,
  requireWritable,
} from "./permission.ts";
import { RecordWrite, type WriteRequest } from "./record-write.ts";
import { referenceFaults } from "./references.ts";
import { release } from "./removal.ts";
import { missingValues } from "./required.ts";
import { assignSerials } from "./serials.ts";
import type { Frame, WriteTransaction } from "./write-transaction.ts";

/** The one way in which a record is written: by the steps of its plan that the policy takes. */
export function executePlan(tx: WriteTransaction, plan: WritePlan, request: WriteRequest): Answer<RecordWrite> {
  const write = new RecordWrite(tx, plan, request);
  tx.follow(plan);
  const taking = inTurn(stepsFor(plan)(request.policy), (step) => step(write));
  return andThen(taking, () => write);
}

const stepsFor = memoize(({ steps }: WritePlan) =>
  memoize((policy: Policy) => steps.filter(({ kind }) => policy.has(kind)).map((step) => bound(step.kind, step))),
);

/** For an effect or a timer, which has chosen its row already. */
export const takeChoice = (tx: WriteTransaction, entry: Entry, choice: Choice, frame?: Frame): Answer<unknown> =>
  executePlan(tx, planOf(tx.workspace.model, entry.entity, choice.row.action), {
    policy: BY_EFFECT,
    entry,
    choice,
    frame,
  });

/** For an effect or a cascade, either of which may come back to a record that is being deleted. */
export async function removeRecord(tx: WriteTransaction, entry: Entry, frame: Frame): Promise<void> {
  if (tx.leaving.has(entry)) return;
  await executePlan(tx, planOf(tx.workspace.model, entry.entity, "delete"), { policy: BY_EFFECT, entry, frame });
}

type StepOf<Kind extends StepKind> = Extract<WriteStep, { kind: Kind }>;

function bound<Kind extends StepKind>(kind: Kind, step: StepOf<Kind>): (write: RecordWrite) => Answer<void> {
  const take = STEPS[kind];
  if (!FIRST_CHANGES.has(kind)) return (write) => take(write, step);
  return (write) => andThen(tellObserver(write), () => take(write, step));
}

/** Each plan has one of these, before which nothing has changed. */
const FIRST_CHANGES: ReadonlySet<StepKind> = new Set(["admit", "beginUpdate", "beginAction", "beginDelete"]);

function tellObserver({ tx, plan: { action }, entry, request, fields, values }: RecordWrite): Answer<void> {
  const { observer } = tx.context.app;
  if (observer?.requested === undefined || request.policy !== BY_CALLER) return;
  const set = action === "create" ? fields.map(({ name }) => name) : fieldsAltered(entry.values, values);
  return observer.requested({ world: tx.workspace, entity: entry.entity.name, id: entry.id, action, fields: set });
}

const STEPS: { readonly [Kind in StepKind]: (write: RecordWrite, step: StepOf<Kind>) => Answer<void> } = {
  find: (write) =>
    andThen(findVisible(write.tx.workspace, write.plan.entity, write.request.id ?? 0), (entry) => {
      write.entry = entry;
    }),

  requireGrant(write) {
    write.grants = requireGrant(write.tx.context.caller, write.plan.entity, write.operation);
  },

  sortInput(write) {
    const { input = {}, parent } = write.request;
    write.submission = sortInput(write.tx.workspace.model, write.plan.entity, input);
    const fields = [...write.submission.given.keys()];
    write.fields = parent && write.operation === "create" ? [...fields, parent.field] : fields;
  },

  requireWritable({ tx, plan, operation, grants, fields }) {
    requireWritable(tx.context.caller, plan.entity, operation, grants, fields);
  },

  requireVersion({ tx, entry, request }) {
    requireVersion(tx, entry, request.version);
  },

  askForId(write) {
    write.newId = write.tx.nextId(write.plan.entity);
    write.newId.catch(() => {}); // It is awaited by `draft`, unless the input is refused.
  },

  readInput(write) {
    const isNew = write.operation === "create";
    const { parent } = write.request;
    const current = isNew ? undefined : write.entry;
    return andThen(readValues(write.tx.workspace, write.submission.given, current), ({ values, faults }) => {
      write.refuseIncomplete(faults);
      // Whoever may create a record may give it parts, even if they will not be able to read it.
      write.values = parent && isNew ? values.set(parent.field.name, parent.entry.id) : values;
    });
  },

  draft(write) {
    const { tx, plan, request } = write;
    return andThen(request.id ?? write.newId ?? tx.nextId(plan.entity), (id: number) => {
      tx.workspace.provenance?.noteNewId(plan.entity, id);
      const values = tx.workspace.blankValues(plan.entity).with(write.values);
      write.entry = tx.workspace.cache.addDraft(plan.entity, id, values);
      if (request.unchecked) tx.mayStayEmpty.set(write.entry, [...request.unchecked]);
    });
  },

  default({ tx: { workspace }, entry, values }, { field, value, serials, writes }) {
    if (values.has(field.name)) return;
    const numbered = serials.length > 0 ? assignSerials(workspace, entry, serials) : undefined;
    const computed = andThen(numbered, () => workspace.valueFor(entry, value, undefined, workspace.deciding(writes)));
    return andThen(computed, (first) =>
      workspace.assign(entry, new Map().set(field.name, storableOrRefuse(field, first))),
    );
  },

  serials: ({ tx, entry }, { fields }) => assignSerials(tx.workspace, entry, fields),

  requireValues(write) {
    const { entry, values, request } = write;
    // Effects have until the end to fill in the fields that are not a caller's.
    const missing =
      write.operation === "update"
        ? missingValues({ entity: entry.entity, values }, "given")
        : missingValues(entry, request.policy.has("takeRow") ? "callers" : "all");
    write.refuseIncomplete(missing.filter(({ field = "" }) => !request.unchecked?.includes(field)));
  },

  chooseFirstRow(write) {
    // Only an import can give a state.
    if (write.values.has("state") || write.plan.rows.length === 0) return;
    return chooseFirstRow(write.tx.workspace, write.entry, write.plan.rows).then((firstRow) => {
      write.firstRow = firstRow;
    });
  },

  async chooseAction(write) {
    const { tx, plan, entry, request } = write;
    if (request.place) tx.places.set(entry, request.place);
    write.choice = await chooseAction(tx.workspace, entry, plan.rows, request.input ?? {});
    write.values = write.choice.stored;
  },

  authoriseBefore(write) {
    const { tx, plan, entry, fields } = write;
    return andThen(tx.workspace.grantsHolding(entry, write.grants), (holding) => {
      write.grants = holding;
      requireCoverage(tx.context.caller, plan.entity, write.operation, holding, fields);
    });
  },

  authorise: ({ tx, plan, operation, entry, grants, fields, firstRow }) =>
    andThen(grantsHoldingIn(tx.workspace, entry, grants, firstRow?.states ?? []), (holding) =>
      authorise(tx.context, plan.entity, operation, holding, fields),
    ),

  beginUpdate: ({ tx, entry }) => tx.journal.begin(entry, "update"),

  beginAction({ tx, plan, entry, choice }) {
    tx.journal.begin(entry, plan.action, choice && answersToKeep(choice.row, choice.variables));
    return tx.workspace.touch(entry);
  },

  beginDelete({ tx, entry }) {
    tx.leaving.add(entry);
    // From here on nobody else can make a new reference to it, so the cascade's look-ups stay true.
    return tx.workspace.touch(entry);
  },

  assign(write) {
    const { tx, entry, values } = write;
    write.previous = entry.values;
    tx.journal.continue(entry);
    return tx.workspace.assign(entry, values);
  },

  checkReferences({ tx, entry, previous, request: { unchecked, faults = [] } }, { fields }) {
    const due = unchecked ? fields.filter(({ name }) => !unchecked.includes(name)) : fields;
    return andThen(referenceFaults(tx, entry, due, previous), (found) => refuseAny([...faults, ...found]));
  },

  admit({ tx, entry, firstRow, request }) {
    refuseAny(request.faults ?? []);
    if (firstRow?.refusal) throw new Refused([firstRow.refusal]);
    tx.journal.begin(entry, "create");
    tx.beginStay(entry);
    return tx.workspace.admit(entry);
  },

  takeRow(write) {
    const row = write.choice?.row ?? write.firstRow?.row;
    return row && takeRow(write, row, write.choice?.variables);
  },

  takeUpdateRows: (write) => (write.entry.values === write.previous ? undefined : takeReactions(write)),

  takeDeleteRows: takeReactions,

  async cascade({ tx, entry, frame }, { pointers }) {
    // The record's calls are worded while it is still whole.
    await tx.calls.fixContentFor(entry);
    for (const pointer of pointers) await release(tx, entry, pointer, (part) => removeRecord(tx, part, frame));
  },

  remove({ tx, entry }) {
    tx.journal.begin(entry, "delete");
    return tx.workspace.remove(entry);
  },
};

async function takeReactions(write: RecordWrite): Promise<void> {
  const { rows, refusal } = await reactionsTo(write.tx.workspace, write.entry, write.plan.rows);
  if (refusal) throw new Refused([refusal.fault]);
  for (const row of rows) if (write.entry.phase === "live") await takeRow(write, row);
}

/** What follows once a row is chosen: the new state, the serials that its action gives, and `Then`. */
async function takeRow(write: RecordWrite, row: Transition, answers?: Variables): Promise<void> {
  const { tx, plan, entry, frame, request } = write;
  const { workspace } = tx;
  if (frame.depth > LIMITS.effectDepth) {
    const cause = { action: row.action, entity: entry.entity.name, line: row.line };
    throw refused("TOO_LARGE", msg("write.effectDepth", { ...cause, most: LIMITS.effectDepth }));
  }
  tx.context.app.observer?.exercised(row);
  if (row.to !== undefined) {
    await workspace.assign(entry, new Map<string, Value>().set("state", row.to).set("state_since", workspace.now));
    tx.beginStay(entry);
  }
  if (plan.serials.length > 0) await assignSerials(workspace, entry, plan.serials);
  const opens = request.place?.path === "" ? row.opens : undefined;
  if (row.effects.length === 0 && opens === undefined) return;
  const names = await tx.runEffects(tx, row.effects, { ...frame, variables: new Map(answers).set(THIS, entry.id) });
  if (opens) tx.opening = await openingRow(workspace, row, opens, names);
}
