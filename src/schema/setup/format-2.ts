import type { Connection } from "../../engine/context/ports.ts";
import { readMeta, writeMeta } from "../../engine/storage/meta.ts";
import { parseTimer, timerKey } from "../../expr/syntax/timer.ts";
import { TokenStream } from "../../expr/syntax/tokens.ts";
import type { Dialect } from "../../sql/dialect.ts";
import { quote, searchTableName } from "../../sql/names.ts";
import { createTable, systemTable } from "../../sql/schema/tables.ts";
import type { SystemTable } from "../../sql/system-table.ts";
import { storedShape } from "./shape.ts";

// Tables are spelled out here, since their definitions elsewhere move on with later formats.

/** Each step finds the tables as the ones before it have left them. */
export async function upgradeToFormat2(transaction: Connection, dialect: Dialect): Promise<void> {
  for (const step of [
    trackUnconfirmedCalls,
    storeAccountMails,
    recordSignIns,
    listDeletedParts,
    respellTimerKeys,
    listMentions,
    noteLinks,
    noteTokens,
    markIdentities,
    keepInboundAnswers,
    dropWordIndexes,
    keepLanguages,
  ])
    await step(transaction, dialect);
}

/** A column that is added must allow empty values, and comes last in its table's definition. */
async function addColumns(transaction: Connection, dialect: Dialect, table: SystemTable): Promise<void> {
  for (const column of systemTable(dialect, table).columns) {
    await transaction.query(`ALTER TABLE ${quote(table.name)} ADD COLUMN ${column}`);
  }
}

async function addTable(transaction: Connection, dialect: Dialect, table: SystemTable): Promise<void> {
  await transaction.query(createTable(systemTable(dialect, table)));
}

/** Format 1 kept only the last attempt's fault, so any earlier attempt may have been carried out. */
export async function trackUnconfirmedCalls(transaction: Connection, dialect: Dialect): Promise<void> {
  const columns = { unconfirmed: "integer?", applied: "integer?", reply: "text?", recipients: "text?" } as const;
  await addColumns(transaction, dialect, { name: "_calls", columns });
  const lastWasRefused = `
    coalesce(outcome, error) LIKE '%The answer was 4%' AND coalesce(outcome, error) NOT LIKE '%The answer was 409%'
    OR coalesce(outcome, error) LIKE '%The mail server answered %' OR coalesce(outcome, error) LIKE '%(ECONNREFUSED)%'`;
  await transaction.query(`
    UPDATE _calls SET unconfirmed = attempts - CASE WHEN ${lastWasRefused} THEN 1 ELSE 0 END
    WHERE attempts > 0 AND status IN ('waiting', 'failed', 'parked')`);
  // `On failure` has not run for these yet, and must not run on a guess.
  await transaction.query(`
    UPDATE _calls SET outcome = NULL, error = '{"id":"call.unclear","params":{}}'
    WHERE status = 'parked' AND unconfirmed > 0 AND outcome LIKE '{"failure":%'`);
}

const storeAccountMails = (transaction: Connection, dialect: Dialect): Promise<void> =>
  addTable(transaction, dialect, {
    name: "_account_mails",
    columns: {
      id: "serial",
      purpose: "text",
      email: "text",
      user_id: "integer?",
      origin: "text",
      status: "text",
      error: "text?",
      attempts: "integer",
      due_at: "integer",
      expires_at: "integer",
    },
  });

/** Whoever has a way in may have used it, so only the others count as never having signed in. */
async function recordSignIns(transaction: Connection, dialect: Dialect): Promise<void> {
  const columns = { user_id: "integer", at: "integer?" } as const;
  await addTable(transaction, dialect, { name: "_last_sign_ins", columns, primaryKey: ["user_id"] });
  await transaction.query(`
    INSERT INTO _last_sign_ins (user_id, at)
    SELECT user_id, (SELECT max(created_at) FROM _sign_ins s WHERE s.user_id = known.user_id)
    FROM (SELECT user_id FROM _passwords UNION SELECT user_id FROM _identities) known`);
}

const listDeletedParts = (transaction: Connection, dialect: Dialect): Promise<void> =>
  addTable(transaction, dialect, {
    name: "_deleted_parts",
    columns: { id: "serial", entity: "text", parent_id: "integer", record_id: "integer" },
  });

/** Nothing tells what format 1's calls, notifications and answers mention, so they are listed as untraced. */
async function listMentions(transaction: Connection, dialect: Dialect): Promise<void> {
  await addTable(transaction, dialect, {
    name: "_mentions",
    columns: { id: "serial", entity: "text", record_id: "integer", fields: "text", copy_key: "text" },
  });
  await addColumns(transaction, dialect, { name: "_calls", columns: { forgotten: "integer?" } });
  await addColumns(transaction, dialect, { name: "_notifications", columns: { call_key: "text?" } });
  await transaction.query("UPDATE _notifications SET call_key = 'notification ' || id");
  for (const keys of ["idempotency_key FROM _calls", "key_hash FROM _requests", "call_key FROM _notifications"]) {
    await transaction.query(`INSERT INTO _mentions (entity, record_id, fields, copy_key) SELECT '', 0, '', ${keys}`);
  }
}

async function noteLinks(transaction: Connection, dialect: Dialect): Promise<void> {
  await addColumns(transaction, dialect, { name: "_history", columns: { by_link: "integer?" } });
  await addColumns(transaction, dialect, { name: "_files", columns: { link: "text?" } });
}

const noteTokens = (transaction: Connection, dialect: Dialect): Promise<void> =>
  addColumns(transaction, dialect, { name: "_history", columns: { by_token: "text?" } });

const markIdentities = (transaction: Connection, dialect: Dialect): Promise<void> =>
  addColumns(transaction, dialect, { name: "_identities", columns: { unverified: "integer?" } });

const keepInboundAnswers = (transaction: Connection, dialect: Dialect): Promise<void> =>
  addColumns(transaction, dialect, { name: "_deliveries", columns: { answer: "text?" } });

async function keepLanguages(transaction: Connection, dialect: Dialect): Promise<void> {
  const columns = { user_id: "integer", chosen: "text?", seen: "text?" } as const;
  await addTable(transaction, dialect, { name: "_languages", columns, primaryKey: ["user_id"] });
  await addColumns(transaction, dialect, { name: "_account_mails", columns: { language: "text?" } });
  await addTable(transaction, dialect, {
    name: "_visitor_languages",
    columns: { id: "serial", entity: "text", record_id: "integer", language: "text" },
  });
}

/** Format 1 had other tokens. The migration builds each index that is missing. */
async function dropWordIndexes(transaction: Connection): Promise<void> {
  for (const entity of storedShape(await readMeta(transaction)).entities) {
    await transaction.query(`DROP TABLE IF EXISTS ${quote(searchTableName(entity))}`);
  }
}

/** Format 1 stored each timer under its action and its cell as that was written. */
async function respellTimerKeys(transaction: Connection): Promise<void> {
  const shape = storedShape(await readMeta(transaction));
  for (const { name, timers } of shape.entities) {
    for (const { key } of timers.filter((timer) => respelt(timer.key) !== timer.key)) {
      const values = [name, key, respelt(key)];
      // Two spellings of one timer become one, which must not wait twice for a moment, nor for one that has fired.
      await transaction.query(
        `DELETE FROM _timers WHERE entity = $1 AND timer IN ($2, $3) AND status = 'waiting' AND EXISTS (
           SELECT 1 FROM _timers twin
           WHERE twin.entity = $1 AND twin.record_id = _timers.record_id AND twin.timer IN ($2, $3)
             AND twin.due_at = _timers.due_at AND (twin.status <> 'waiting' OR twin.id < _timers.id))`,
        values,
      );
      await transaction.query("UPDATE _timers SET timer = $3 WHERE entity = $1 AND timer = $2", values);
    }
  }
  const entities = shape.entities.map((entity) => ({
    ...entity,
    timers: entity.timers.map((timer) => ({ ...timer, key: respelt(timer.key) })),
  }));
  await writeMeta(transaction, { shape: JSON.stringify({ ...shape, entities }) });
}

function respelt(key: string): string {
  const start = key.indexOf(" ");
  return timerKey(key.slice(0, start), parseTimer(new TokenStream(key, { start, end: key.length }, () => {})));
}
