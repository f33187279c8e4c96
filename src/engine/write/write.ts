import type { JsonObject } from "../../expr/json.ts";
import { USER } from "../../expr/tree.ts";
import { msg } from "../../messages/message.ts";
import { isApplication } from "../../model/application.ts";
import type { Entity } from "../../model/entity.ts";
import { append, memoize } from "../../model/lookup.ts";
import type { Application } from "../context/application.ts";
import type { Caller } from "../context/caller.ts";
import type { Context } from "../context/context.ts";
import { type Lock, recordLock } from "../context/ports.ts";
import { AnswerBudget } from "../read/answer-budget.ts";
import { isReadAtOnce } from "../read/records.ts";
import { yieldIfDue } from "../scheduling/time-slice.ts";
import { ERASED } from "../storage/stored-answers.ts";
import { AnswerMemo } from "../workspace/answer-memo.ts";
import { Knowledge } from "../workspace/knowledge.ts";
import type { Entry } from "../workspace/record-cache.ts";
import { answerFor, underRightsNow, withoutUnknown } from "./answers.ts";
import type { Command } from "./command.ts";
import { asHolderOf, givenAddresses, givenLinks } from "./given-links.ts";
import {
  earlierResults,
  type Idempotency,
  idempotencyLock,
  KeyUsed,
  rememberRecords,
  requireUnusedKey,
} from "./idempotency.ts";
import { readOpening, withoutAddress } from "./opening.ts";
import { perform } from "./perform.ts";
import { creationSerialLocks } from "./serials.ts";
import { LastRead, provided, transact } from "./transact.ts";
import type { OpeningRow, WriteTransaction } from "./write-transaction.ts";

export interface WriteOptions {
  readonly dryRun?: boolean;
  readonly titles?: boolean;
  readonly idempotency?: Idempotency;
  readonly locks?: readonly Lock[];
  /** Runs in the same transaction, once the rules have held. It gets the id of each command's record. */
  readonly alongside?: (context: Context, ids: number[]) => Promise<void>;
}

/** `null` for a record that is gone, and only the id of one that the caller may not read. An action of the application gives `{}`. */
export type WriteResult = JsonObject | null;

/** Without its values, which a batch need not keep. */
type Written = Pick<Entry, "entity" | "id"> & Pick<Command, "kind"> & { readonly opening?: OpeningRow };

/** Carries out the commands in order, each as it would be alone, all or none, or throws `Refused`. */
export function write(
  app: Application,
  caller: Caller,
  commands: readonly Command[],
  options: WriteOptions = {},
): Promise<WriteResult[]> {
  const { dryRun } = options;
  const idempotency = dryRun ? undefined : options.idempotency;
  const locks = [...(options.locks ?? [])];
  for (const command of commands) locks.push(...openingLocks(caller, command));
  const carryOut = (tx: WriteTransaction, firstUse?: Promise<void>): Promise<Outcome> =>
    performAll(tx, caller, commands, options, firstUse);
  if (idempotency === undefined) return transact(app, caller, { locks, dryRun }, (tx) => carryOut(tx));

  locks.push(idempotencyLock(caller, idempotency));
  // Few requests are repeats, so the look-up of the key travels with the first command's reads.
  const firstTry = transact(app, caller, { locks }, (tx) => carryOut(tx, requireUnusedKey(tx.context, idempotency)));
  return firstTry.catch((error: unknown) => {
    if (!(error instanceof KeyUsed)) throw error;
    return transact(app, caller, { locks }, async (tx) => {
      const earlier = await earlierResults(tx.context, idempotency);
      return earlier ? replay(tx.context, commands, earlier, options) : carryOut(tx);
    });
  });
}

type Outcome = WriteResult[] | LastRead<WriteResult[]>;

async function performAll(
  tx: WriteTransaction,
  caller: Caller,
  commands: readonly Command[],
  options: WriteOptions,
  firstUse: Promise<void> | undefined,
): Promise<Outcome> {
  const { dryRun, alongside, idempotency } = options;
  const entries: Written[] = [];
  if (commands.length > 1) tx.workspace.answers = new AnswerMemo();
  for (const command of commands) {
    const performing = perform(tx, command, commands.length > 1 ? entries.length : undefined);
    const { entity, id } = await (firstUse && entries.length === 0 ? provided(firstUse, performing) : performing);
    entries.push({ entity, id, kind: command.kind, opening: tx.opening });
  }
  if (commands.length === 0) await firstUse;
  if (alongside && !dryRun) {
    const ids = entries.map(({ id }) => id);
    await alongside(tx.context, ids);
  }
  if (endsWithOneRead(tx, entries, options)) return new LastRead(() => resultsOf(tx, entries, options));
  const results = await resultsOf(tx, entries, options);
  if (idempotency && !dryRun) {
    const answers = entries.map(({ entity }, index) => {
      const result = results[index] ?? null;
      return { entity, result: result && withoutAddress(result) };
    });
    await rememberRecords(tx.workspace, { ...tx.context, caller }, idempotency, answers);
  }
  return results;
}

function endsWithOneRead(tx: WriteTransaction, entries: readonly Written[], options: WriteOptions): boolean {
  const [only] = entries;
  if (only === undefined || entries.length > 1 || only.opening || options.dryRun || options.idempotency) return false;
  return !isApplication(only.entity) && isReadAtOnce(tx.context, only.entity, { titles: options.titles });
}

/** The records as the whole transaction leaves them, since no state before that is ever committed. */
async function resultsOf(
  tx: WriteTransaction,
  entries: readonly Written[],
  options: WriteOptions,
): Promise<WriteResult[]> {
  const knowledge = options.dryRun ? await Knowledge.of(tx.workspace) : undefined;
  const budget = budgetFor(entries);
  const records = budget && (await recordsOfBatch(tx, entries, options, knowledge, budget));
  const results: WriteResult[] = [];
  for (const written of entries) {
    if (budget) await yieldIfDue();
    const { entity, id, kind, opening } = written;
    const extras = opening && !options.dryRun ? await opensOf(tx, written, opening) : {};
    const record = records ? records.get(written) : await recordOf(tx, written, options, knowledge);
    const remains = "_opens" in extras ? { id } : null;
    const result = isApplication(entity) ? {} : (record ?? remains);
    const givesLinks = kind === "create" && !options.dryRun && givenLinks(entity).length > 0;
    if (result && givesLinks) Object.assign(extras, await givenAddresses(tx, written));
    const hasExtras = result !== null && Object.keys(extras).length > 0;
    if (hasExtras) budget?.spend(extras);
    results.push(hasExtras ? { ...result, ...extras } : result);
  }
  return results;
}

async function recordOf(
  tx: WriteTransaction,
  { entity, id }: Written,
  { titles }: WriteOptions,
  knowledge: Knowledge | undefined,
): Promise<WriteResult> {
  if (isApplication(entity) || tx.changed.isDeleted(entity, id)) return null;
  const record = await answerFor(tx.context, entity, id, titles, tx.workspace.cache.known(entity, id)?.values);
  return knowledge ? withoutUnknown(knowledge, entity, record) : record;
}

/** A few bytes can name a large record many times, so each is read and measured once. */
async function recordsOfBatch(
  tx: WriteTransaction,
  entries: readonly Written[],
  options: WriteOptions,
  knowledge: Knowledge | undefined,
  budget: AnswerBudget,
): Promise<Map<Written, WriteResult>> {
  const byRecord = new Map<string, Written[]>();
  for (const written of entries) append(byRecord, `${written.entity.name}#${written.id}`, written);
  const records = new Map<Written, WriteResult>();
  for (const same of byRecord.values()) {
    await yieldIfDue();
    const record = await recordOf(tx, same[0] as Written, options, knowledge);
    budget.spend(record, same.length);
    for (const written of same) records.set(written, record);
  }
  return records;
}

async function opensOf(tx: WriteTransaction, written: Written, opening: OpeningRow): Promise<JsonObject> {
  const link = written.kind === "create" ? givenLinks(written.entity)[0] : undefined;
  const _opens = await asHolderOf(tx, written, link, () => readOpening(tx.context, opening));
  return _opens ? { _opens } : {};
}

async function replay(
  context: Context,
  commands: readonly Command[],
  earlier: WriteResult[],
  { titles }: WriteOptions,
): Promise<WriteResult[]> {
  const budget = budgetFor(commands);
  const results: WriteResult[] = [];
  for (const [index, { entity, kind }] of commands.entries()) {
    const record = earlier[index] ?? null;
    const current = (kept: JsonObject): Promise<JsonObject> =>
      kept[ERASED] ? answerFor(context, entity, Number(kept.id), titles) : underRightsNow(context, entity, kept);
    const result = isApplication(entity) ? record : record && (await current(record));
    if (result && record?._opens) Object.assign(result, { _opens: record._opens });
    // As it was then, so that a repeat does not give a link that has since replaced it.
    for (const { name } of kind === "create" ? givenLinks(entity) : []) {
      if (result && record?.[name] !== undefined) Object.assign(result, { [name]: record[name] });
    }
    budget?.spend(result);
    results.push(result);
  }
  return results;
}

/** One record is given whatever its size. */
const budgetFor = (requests: readonly unknown[]): AnswerBudget | undefined =>
  requests.length > 1 ? new AnswerBudget(msg("write.smallerBatch")) : undefined;

const pointsToCreator = memoize(({ fields }: Entity) =>
  [...fields.values()].some((field) => field.default?.kind === "me"),
);

/** Waiting for these at the start saves a round trip, and contenders from running twice. Others are found on the way. */
function openingLocks({ user }: Caller, command: Command): readonly Lock[] {
  const { entity } = command;
  if (command.kind !== "create") return isApplication(entity) ? [] : [recordLock(entity.name, command.id, true)];
  const serials = creationSerialLocks(entity);
  return user !== null && pointsToCreator(entity) ? [...serials, recordLock(USER, user, false)] : serials;
}
