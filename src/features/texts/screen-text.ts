import { readersLanguage } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { notFound, Refused, refused } from "../../engine/context/refusal.ts";
import { fill, forPeople } from "../../engine/outbox/template.ts";
import { AnswerBudget } from "../../engine/read/answer-budget.ts";
import { readRecord } from "../../engine/read/records.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { MaskedWorld } from "../../engine/workspace/masked-world.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { THIS } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { settingsIn, templateIn } from "../../model/language.ts";
import type { Template } from "../../model/template.ts";
import type { ScreenText } from "../../protocol/wire.ts";

/** More belong in a list, which pages. */
const MOST_ROUNDS = 1_000;

/**
 * Fills the holes with what the caller may read. Values are kept apart from the Markdown around them, since no way of
 * escaping holds in all of prose, code and links.
 */
export async function fillScreenText(
  context: Context,
  template: Template,
  record?: { readonly entity: Entity; readonly id: number },
): Promise<ScreenText> {
  if (record && (await readRecord(context, record.entity, record.id, { fields: ["id"] })) === undefined) {
    throw new Refused([notFound(record.entity)]);
  }
  const variables = new Map<string, Value>(record && [[THIS, record.id]]);
  const budget = new AnswerBudget(msg("read.textShorter"));
  let rounds = 0;
  function onRound(): Promise<void> | undefined {
    context.app.requester?.signal.throwIfAborted();
    if (++rounds > MOST_ROUNDS) throw refused("TOO_LARGE", msg("read.textRounds", { most: MOST_ROUNDS }));
    return yieldIfDue();
  }
  const language = readersLanguage(context.app);
  const settings = settingsIn(language, context.app.model.options);
  const parts = [""];
  for (const part of await fill(
    templateIn(language, template),
    new MaskedWorld(new Workspace(context)),
    variables,
    onRound,
  )) {
    if (part.kind === "text") {
      budget.spend(part.text);
      parts[parts.length - 1] += part.text;
    } else if (part.kind === "value") {
      const value = forPeople(part.type, part.value, settings);
      budget.spend(value);
      parts.push(value, "");
    }
  }
  return { parts };
}
