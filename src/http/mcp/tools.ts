import type { ToolAnnotations } from "@modelcontextprotocol/server";
import * as z from "zod/mini";
import { described, flag, optionalText, text, values, wholeNumber } from "../../protocol/schema.ts";
import type { Operation, RequestContext } from "../../service/operation.ts";
import { readApp } from "../../service/operations/application.ts";
import * as reads from "../../service/operations/reads.ts";
import { WRITES, type WriteKind } from "../../service/operations/writes.ts";
import { type Arguments, idempotencyOf } from "./arguments.ts";
import { describeApplication, describeEntity } from "./describe.ts";

/** A tool only names operations and their input. They decide everything, as they do for the other routes. */
export interface Tool {
  readonly title: string;
  readonly description: string;
  readonly annotations: ToolAnnotations;
  readonly input: z.ZodMiniObject;
  /** Gives a JSON object, or the text of one. */
  run(context: RequestContext, input: Arguments, name: string): Promise<object | string>;
}

const invoke = <Result>(operation: Operation<Result>, context: RequestContext, input: Arguments): Promise<Result> =>
  operation.invoke(context, () => input, "parameters");

/** These of an operation's members, with their own descriptions. */
const membersOf = ({ input }: Operation, ...names: string[]): z.core.$ZodShape =>
  Object.fromEntries(Object.entries(input.shape).filter(([name]) => names.includes(name)));

const entity = described(text, "The entity's name, as `describe` gives it.");
const id = described(wholeNumber(1), "The record's id.");
const version = described(
  z.optional(wholeNumber(0)),
  "The record's `version` as you read it. If the record has changed since, the write is refused as `STALE`.",
);
const valuesAre = (description: string): z.core.$ZodType =>
  described(values, description, { type: "object", additionalProperties: true });

const FILTER = ["where", "q", "waiting", "titles"];

const WRITE_OPTIONS = {
  ...membersOf(WRITES.create, "dry_run", "titles"),
  idempotency_key: optionalText(
    "Any unique text. A repeat with the same key within 24 hours gives the first answer, and writes nothing.",
  ),
};

const READS: ToolAnnotations = { readOnlyHint: true, openWorldHint: false };

/** Any write may have effects, among them mail and calls to other systems. */
const writes = (hints: ToolAnnotations): ToolAnnotations => ({ readOnlyHint: false, openWorldHint: true, ...hints });

async function write(kind: WriteKind, context: RequestContext, input: Arguments, name: string): Promise<object> {
  const { idempotency_key, ...members } = input;
  const record = await invoke(WRITES[kind], context, { ...members, idempotency: idempotencyOf(name, input) });
  const result = record ?? { id: Number(input.id), _deleted: true };
  // Unlike a program, an assistant may have lost sight of what it asked for.
  return input.dry_run ? { ...result, _dry_run: true } : result;
}

const DEFINITIONS: Record<string, Tool> = {
  describe: {
    title: "Describe the application",
    description:
      "Call this first. Tells who you act for, which entities, fields and actions they can use, and how to write `where` and `values`.",
    annotations: READS,
    input: z.strictObject({ entity: optionalText("Only this entity.") }),
    async run(context, { entity }) {
      const view = await invoke(readApp, context, {});
      return typeof entity === "string" ? describeEntity(view, entity) : describeApplication(view, context.now);
    },
  },
  list_records: {
    title: "List records",
    description:
      "Finds, searches and sorts an entity's records. " +
      "Gives `{items, next}`; while `next` is not null, pass it as `after` for more. " +
      "For sums and counts, use `totals`.",
    annotations: READS,
    input: z.strictObject({
      entity,
      ...membersOf(reads.list, ...FILTER, "sort", "fields", "expand", "limit", "after", "count", "actions"),
    }),
    run: (context, input) => invoke(reads.list, context, input),
  },
  get_record: {
    title: "Get a record",
    description: "Gives one record, with the actions that you can take on it now as `_actions`.",
    annotations: READS,
    input: z.strictObject({
      entity,
      id,
      ...membersOf(reads.read, "fields", "expand", "titles"),
      why: flag("Adds `_why`: for each operation and action, whether it is allowed now, and if not, why."),
      history: flag("Adds `_history`: who did what to the record and its parts, oldest first."),
      history_after: optionalText("The `next` of `_history`, for its later steps."),
    }),
    async run(context, { why, history, history_after: after, ...input }) {
      const target = { entity: input.entity, id: input.id };
      return {
        ...(await invoke(reads.read, context, input)),
        _why: why ? await invoke(reads.why, context, target) : undefined,
        _history:
          history || after ? await invoke(reads.history, context, { ...target, after, parts: true }) : undefined,
      };
    },
  },
  totals: {
    title: "Count or add up records",
    description: "Counts records, or works out a sum, average, minimum or maximum, for all that match or by group.",
    annotations: READS,
    input: z.strictObject({ entity, ...membersOf(reads.totals, ...FILTER, "value", "by", "subtotals") }),
    run: (context, input) => invoke(reads.totals, context, input),
  },
  create_record: {
    title: "Create a record",
    description: "Creates a record, together with any parts that `values` lists, and gives it.",
    annotations: writes({ destructiveHint: false, idempotentHint: false }),
    input: z.strictObject({ entity, values: valuesAre("By field name."), ...WRITE_OPTIONS }),
    run: (context, input, name) => write("create", context, input, name),
  },
  update_record: {
    title: "Change a record",
    description: "Changes the fields that `values` names, and gives the record. A state changes by `take_action`.",
    annotations: writes({ destructiveHint: true, idempotentHint: false }),
    input: z.strictObject({
      entity,
      id,
      values: valuesAre("By field name. `null` empties a field."),
      version,
      ...WRITE_OPTIONS,
    }),
    run: (context, input, name) => write("update", context, input, name),
  },
  delete_record: {
    title: "Delete a record",
    description: "Deletes a record and its parts. This cannot be undone.",
    annotations: writes({ destructiveHint: true, idempotentHint: true }),
    input: z.strictObject({ entity, id, version, ...WRITE_OPTIONS }),
    run: (context, input, name) => write("delete", context, input, name),
  },
  take_action: {
    title: "Take an action",
    description:
      "Takes a step of a record's workflow, and gives the record. For one of the application's own actions, leave out `entity` and `id`.",
    annotations: writes({ destructiveHint: true, idempotentHint: false }),
    input: z.strictObject({
      entity: optionalText("The entity's name, as `describe` gives it."),
      id: described(z.optional(wholeNumber(1)), "The record's id."),
      action: described(text, "The action's name, as `describe` gives it."),
      values: valuesAre("The answers to what the action asks, by name."),
      version,
      ...WRITE_OPTIONS,
    }),
    run(context, { entity, id, ...input }, name) {
      if (entity === undefined && id === undefined) return write("actOnApplication", context, input, name);
      return write("act", context, { entity, id, ...input }, name);
    },
  },
};

export const TOOLS: ReadonlyMap<string, Tool> = new Map(Object.entries(DEFINITIONS));
