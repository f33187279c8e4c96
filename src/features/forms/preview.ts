import { type Application, readersLanguage } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import { type Context, contextFor } from "../../engine/context/context.ts";
import { asRefusal, type Fault } from "../../engine/context/refusal.ts";
import { AnswerBudget } from "../../engine/read/answer-budget.ts";
import { readRecord, readTitles } from "../../engine/read/records.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { Knowledge } from "../../engine/workspace/knowledge.ts";
import { withoutUnknown } from "../../engine/write/answers.ts";
import type { Command } from "../../engine/write/command.ts";
import { reword } from "../../engine/write/error-messages.ts";
import { perform } from "../../engine/write/perform.ts";
import { transact } from "../../engine/write/transact.ts";
import type { Json, JsonObject } from "../../expr/json.ts";
import { entityOf } from "../../expr/type.ts";
import { idsOf } from "../../expr/value.ts";
import { valueText, valueToJson } from "../../expr/value-types.ts";
import { formatMessage } from "../../messages/format.ts";
import { msg } from "../../messages/message.ts";
import { mayKnow } from "../../model/access.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import { foreseenFields } from "../../model/public-form.ts";
import type { FormDraft, FormPreview, RecordPreview } from "../../protocol/wire.ts";
import { commandFor, type FormRecord, FormWorld } from "./form-world.ts";

interface DryRun {
  readonly faults: readonly Fault[];
  /** By path, the records as saving would leave them. None if it would be refused. */
  readonly records: ReadonlyMap<string, JsonObject>;
}

const SEND_FEWER = msg("write.sendFewerParts");

/** What a form should show while it is being filled in. Nothing is stored. */
export async function previewForm(
  app: Application,
  caller: Caller,
  entity: Entity,
  draft: FormDraft,
): Promise<FormPreview> {
  const context = contextFor(app, caller);
  const { form, record: main } = await FormWorld.of(context, entity, draft);
  const { faults, records } = await tryWrite(app, caller, commandFor(entity, draft));
  form.takeStates((path) => records.get(path)?.state);

  const budget = new AnswerBudget(SEND_FEWER);
  const previewOf = async (one: FormRecord): Promise<RecordPreview> => {
    const concealed: string[] = [];
    for (const field of one.entity.fields.values()) {
      const hides =
        field.shownWhen &&
        mayKnow(one.entity, caller.roles, field.name) &&
        (await form.valueOn(one, field.shownWhen)) !== true;
      if (hides) concealed.push(field.name);
    }
    const saved = records.get(one.path) ?? {};
    const values = { ...(await workedOutValues(context, form, one, saved)), ...saved };
    if (one !== main) budget.spend(values);
    return { values, concealed };
  };

  const parts: [string, RecordPreview[]][] = [];
  const holders = new Set([main]);
  for (const holder of holders) {
    for (const [name, rows] of holder.parts) {
      const previews: RecordPreview[] = [];
      for (const part of rows) {
        await yieldIfDue();
        previews.push(await previewOf(part));
        holders.add(part);
      }
      parts.push([holder.path + name, previews]);
    }
  }
  const errors = (await reword(app, faults)).map(({ code, field, message }) => ({
    code,
    field: field ?? null,
    message: formatMessage(message, readersLanguage(app)),
  }));
  return { ...(await previewOf(main)), parts: Object.fromEntries(parts), errors };
}

/** The real write, rolled back. */
async function tryWrite(app: Application, caller: Caller, command: Command): Promise<DryRun> {
  let tolerated: Fault[] = [];
  try {
    return await transact(app, caller, { dryRun: true, isPreview: true }, async (tx) => {
      tolerated = [];
      tx.tolerated = tolerated;
      await perform(tx, command, undefined);
      const knowledge = await Knowledge.of(tx.workspace);
      const records = new Map<string, JsonObject>();
      const budget = new AnswerBudget(SEND_FEWER);
      for (const [{ entity, id }, { path }] of tolerated.length === 0 ? tx.places : []) {
        await yieldIfDue();
        const record = await readRecord(tx.context, entity, id, { titles: true });
        if (record === undefined) continue;
        // The form's world would put a value in their place that is worked out as if the hidden data were empty.
        const blanks = Object.keys(record)
          .filter((name) => entity.fields.get(name)?.origin.kind === "computed")
          .map((name) => [name, null]);
        const shown = knowledge ? await withoutUnknown(knowledge, entity, record) : record;
        if (path !== "") budget.spend(shown);
        records.set(path, { ...Object.fromEntries(blanks), ...shown });
      }
      return { faults: tolerated, records };
    });
  } catch (error) {
    const refusal = asRefusal(error);
    if (refusal === undefined) throw error;
    // A field that is missing or malformed has been spoken for, and a grant cannot judge a record with holes.
    const spoken = new Set(tolerated.map(({ field }) => field));
    const rest = refusal.faults.filter(
      ({ code, field }) => spoken.size === 0 || !(spoken.has(field) || code === "FORBIDDEN"),
    );
    return { faults: [...tolerated, ...rest], records: new Map() };
  }
}

/** Those that the dry run has not given. A total is added up afresh here, while the write only moves it. */
async function workedOutValues(
  context: Context,
  form: FormWorld,
  { entity, id }: FormRecord,
  saved: JsonObject,
): Promise<JsonObject> {
  const values: [string, Json][] = [];
  const titles: [string, Json][] = [];
  const foreseen = foreseenFields(context.app.model, entity);
  let title: string | null = null;
  for (const field of entity.fields.values()) {
    const { name, type, origin } = field;
    if (origin.kind === "via" || type.kind === "file" || name === "id" || Object.hasOwn(saved, name)) continue;
    if (!mayKnow(entity, context.caller.roles, name) && !(id < 0 && foreseen.has(name))) continue;
    if (origin.kind === "link") continue;
    const value = await form.shownValue(entity, id, name);
    if (name === entity.titleField) title = valueText(type, value, form.timeZone) || null;
    const target = entityOf(type);
    const ids = idsOf(value);
    // A part's parent may not exist yet.
    if (target !== undefined && ids.some((other) => other < 0)) continue;
    values.push([name, valueToJson(type, value)]);
    if (target !== undefined && ids.length > 0) {
      titles.push([name, Object.fromEntries(await readTitles(context, entityNamed(context.app.model, target), ids))]);
    }
  }
  return { ...Object.fromEntries(values), _title: title, _titles: Object.fromEntries(titles) };
}
