import { readersLanguage } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { notFound, Refused } from "../../engine/context/refusal.ts";
import { readRecord } from "../../engine/read/records.ts";
import { formatInstant } from "../../expr/time.ts";
import { USER } from "../../expr/tree.ts";
import { formatMessage } from "../../messages/format.ts";
import { textIn } from "../../messages/language.ts";
import { documentLabel } from "../../model/document-calls.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import { mailedParts } from "../../model/mail.ts";
import type { UndeliveredMail } from "../../protocol/logged-call.ts";
import { columnName, quote, tableName } from "../../sql/names.ts";
import { isSuperseded } from "../documents/keeping.ts";
import { declaredCall } from "./available-actions.ts";
import { printFaultIn, withoutCharacters } from "./print-faults.ts";
import { findCalls, type StoredCall } from "./stored-calls.ts";
import { CallVisibility } from "./visibility.ts";

const MOST_LISTED = 20;
/** Each costs a read. */
const MOST_USERS_NAMED = 10;

const UNDELIVERED = `
  status <> 'succeeded' AND coalesce(recipients, error) IS NOT NULL
  AND (content LIKE '{"kind":"email"%' OR content LIKE '{"kind":"document"%' AND status IN ('failed', 'parked'))`;

/** For the timeline of a record: the mail and kept documents of it and of its parts, newest first. */
export async function undeliveredMail(context: Context, entity: Entity, id: number): Promise<UndeliveredMail[]> {
  const whole = await readRecord(context, entity, id);
  if (whole === undefined) throw new Refused([notFound(entity)]);
  const visibility = new CallVisibility(context);
  const mails: UndeliveredMail[] = [];
  for (const stored of context.caller.user === null ? [] : await callsAbout(context, entity, id)) {
    const missing = missingAddresses(stored);
    const call = declaredCall(context.app.model, stored.name);
    const document = call?.kind === "document" && stored.content.kind === "document" ? call : undefined;
    const isSettled = document
      ? await isSuperseded(context.connection, context.app.model, document, stored)
      : missing.length === 0;
    if (isSettled || !(await visibility.showsExistence(stored))) continue;
    const about = entityNamed(context.app.model, String(stored.entity));
    const record = await readRecord(context, about, Number(stored.recordId));
    if (record === undefined || (document && !(String(document.keepIn) in record))) continue;
    const readable = new Set([
      ...Object.values(whole),
      ...Object.values(record),
      ...(await userAddresses(context, stored)),
    ]);
    const to = missing.filter((address) => readable.has(address));
    const fault = printFaultIn(stored.error);
    const shownFault = fault && ((await visibility.showsDocuments(stored)) ? fault : withoutCharacters(fault));
    const cause = shownFault && formatMessage(shownFault, readersLanguage(context.app));
    const mail = { at: formatInstant(stored.createdAt), status: statusOf(stored), to, ...(cause && { cause }) };
    const label = document && textIn(readersLanguage(context.app), documentLabel(document));
    if (mails.push(label ? { ...mail, status: "failed", document: label } : mail) === MOST_LISTED) break;
  }
  return mails;
}

async function callsAbout({ app, connection }: Context, entity: Entity, id: number): Promise<StoredCall[]> {
  const calls = await findCalls(connection, `WHERE entity = $1 AND record_id = $2 AND ${UNDELIVERED}`, [
    entity.name,
    id,
  ]);
  for (const { part, parent } of mailedParts(app.model, entity)) {
    const ids = `SELECT id FROM ${quote(tableName(part))} WHERE ${quote(columnName(parent))} = $2`;
    const where = `WHERE entity = $1 AND record_id IN (${ids}) AND ${UNDELIVERED}`;
    calls.push(...(await findCalls(connection, where, [part.name, id])));
  }
  return calls.sort((one, other) => other.id - one.id);
}

/** A call that a crash cut off, or that format 1 stored, has no results by recipient. */
function missingAddresses({ content, recipients, outcome }: StoredCall): readonly string[] {
  if (content.kind !== "email" || (outcome !== null && "reply" in JSON.parse(outcome))) return [];
  const sent = new Set(recipients.flatMap(({ address, status }) => (status === "sent" ? address : [])));
  return content.addresses.filter((address) => !sent.has(address));
}

async function userAddresses(context: Context, { content }: StoredCall): Promise<unknown[]> {
  const addresses: unknown[] = [];
  for (const user of "users" in content ? content.users.slice(0, MOST_USERS_NAMED) : []) {
    addresses.push((await readRecord(context, entityNamed(context.app.model, USER), user))?.email);
  }
  return addresses;
}

function statusOf({ status, unconfirmed }: StoredCall): UndeliveredMail["status"] {
  if (status === "waiting") return "delayed";
  return status !== "failed" && unconfirmed > 0 ? "unconfirmed" : "failed";
}
