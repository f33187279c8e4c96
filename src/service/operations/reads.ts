import * as z from "zod/mini";
import { SIGNED_OUT, signedIn } from "../../engine/context/caller.ts";
import { notFound, Refused, refused } from "../../engine/context/refusal.ts";
import { readHistory } from "../../engine/history/read.ts";
import type { Criteria } from "../../engine/read/criteria.ts";
import { keySources } from "../../engine/read/grouping.ts";
import { panelCriteria } from "../../engine/read/panel-criteria.ts";
import { pivotAnswer, readPivot } from "../../engine/read/pivot.ts";
import { listRecordsAsText, readRecord } from "../../engine/read/records.ts";
import { readTotals } from "../../engine/read/totals.ts";
import { availableActions, editableFields, explain, explainApplication } from "../../engine/write/why.ts";
import { findAccount } from "../../features/accounts/account.ts";
import { msg } from "../../messages/message.ts";
import type { Entity } from "../../model/entity.ts";
import { LIMITS } from "../../model/limits.ts";
import { hasEntity } from "../../model/screen.ts";
import { waitingCondition } from "../../plan/transitions.ts";
import { described, flag, id, optionalText, optionalTexts, wholeNumber } from "../../protocol/schema.ts";
import { pivotSchema, totalsSchema, whySchema } from "../../protocol/wire.ts";
import { requireAdmin } from "../authorization.ts";
import { badRequest } from "../input.ts";
import { operation, type RequestContext } from "../operation.ts";
import { entityToRead, idAt, target } from "../target.ts";

export const FILTER = {
  entity: target,
  where: optionalText("A condition in the expression language, such as `id > 100`.", {
    maxLength: LIMITS.filterCharacters,
  }),
  q: optionalText("Each of these words must start a word in some text field."),
  panel: described(z.optional(wholeNumber(0)), "Adds the `Where` of that row of the screens, counting from 0."),
  of: described(z.optional(wholeNumber(1)), "With a `panel` such as `list of orders`: the id of its page's record."),
  waiting: flag("Only records on which the caller has work that they can do now."),
};

export const fields = optionalTexts("Only these fields.");
export const sort = optionalTexts("Fields or paths; `-` before one reverses it. The default is `-id`.");
export const titles = flag("Adds the titles of records.");

const SELECTION = {
  fields,
  expand: optionalTexts(
    `Gives records in place of these ids. Each is a path of up to ${LIMITS.expandDepth} references.`,
  ),
  titles,
};

const PAGE = {
  limit: described(z.optional(wholeNumber(1)), "How many at most."),
  after: optionalText("The `next` of the page before."),
};

type Filter = z.output<z.ZodMiniObject<typeof FILTER>>;

export const criteriaOf = (
  context: RequestContext,
  entity: Entity,
  { where, q, panel, of, waiting }: Filter,
): Criteria => ({
  where,
  q,
  ...criteriaOfPanel(context, entity, panel, of),
  limits: waiting ? [waitingCondition(context.app.model, entity, context.caller.roles)] : [],
});

/** A panel that the caller is not shown does not exist for them, so that its `Where` cannot be probed. */
function criteriaOfPanel({ app, caller }: RequestContext, entity: Entity, id?: number, of?: number): Criteria {
  if (id === undefined && of !== undefined) throw badRequest(msg("read.unusedOf"));
  if (id === undefined) return { conditions: [] };
  const panel = app.model.panels[id];
  const shown = panel?.roles.length === 0 || panel?.roles.some((role) => caller.roles.has(role));
  // A list on the screen asks again after its sign-in has ended.
  if (!shown && caller.user === null && !caller.link) throw refused("NOT_SIGNED_IN", msg("write.signInToSee"));
  if (!panel || !shown || !hasEntity(panel) || panel.entity !== entity.name) {
    throw badRequest(msg("read.noPanel", { id, entity: entity.name }));
  }
  if (panel.listField === undefined && of !== undefined) throw badRequest(msg("read.unusedOf"));
  if (panel.listField !== undefined && of === undefined) {
    throw badRequest(msg("read.pageRecord", { id, entity: panel.pageEntity ?? "" }));
  }
  return panelCriteria(app.model, panel, of);
}

/** Gives the page as JSON text. */
export const list = operation({
  input: {
    ...FILTER,
    ...SELECTION,
    sort,
    group: optionalTexts(
      "Sorts by these first, into the groups of a total. They may be periods: `month of created_at`.",
    ),
    ...PAGE,
    count: flag("Adds `count`."),
    count_up_to: described(
      z.optional(wholeNumber(1)),
      "Adds `count` too, but may leave it out if more than this many match. That spares counting them all.",
    ),
    actions: flag("Adds `_actions` to each item."),
    editable: flag("Adds `_editable` to each item."),
  },
  async run(context, input) {
    const entity = entityToRead(context, input.entity);
    const { fields, expand, titles, sort, group, limit, after, count_up_to: countUpTo } = input;
    const count = input.count || countUpTo !== undefined;
    const query = Object.assign(
      { fields, expand, titles, sort, group, limit, after, count, countUpTo },
      criteriaOf(context, entity, input),
    );
    if (!input.actions && !input.editable) return listRecordsAsText(context, entity, query);
    return listRecordsAsText(context, entity, query, async (records) => {
      const ids = records.map(({ id }) => Number(id));
      const actions = input.actions && (await availableActions(context, entity, ids));
      const editable = input.editable && (await editableFields(context, entity, ids));
      for (const [index, record] of records.entries()) {
        if (actions) record._actions = actions[index] ?? [];
        if (editable) record._editable = editable[index] ?? [];
      }
    });
  },
});

export const read = operation({
  input: { entity: target, id: target, ...SELECTION },
  async run(context, input) {
    const [entity, id] = [entityToRead(context, input.entity), idAt(input.id)];
    const record = await readRecord(context, entity, id, input);
    if (record === undefined) throw new Refused([notFound(entity)]);
    const [_actions = []] = await availableActions(context, entity, [id]);
    return Object.assign(record, { _actions });
  },
});

export const history = operation({
  input: { entity: target, id: target, ...PAGE, parts: flag("With the steps of its parts.") },
  run: (context, { entity, id, ...query }) => readHistory(context, entityToRead(context, entity), idAt(id), query),
});

export const applicationWhy = operation({
  input: {},
  output: z.pick(whySchema, { actions: true }),
  run: (context) => explainApplication(context),
});

export const why = operation({
  input: {
    entity: target,
    id: target,
    as: described(z.optional(id), "For an Admin: the id of the user to answer for."),
  },
  output: whySchema,
  async run(context, input) {
    const [entity, id, user] = [entityToRead(context, input.entity), idAt(input.id), input.as];
    if (user === undefined) return explain(context, entity, id);
    requireAdmin(context);
    const account = await findAccount(context.app, user);
    if (account === undefined) throw refused("NOT_FOUND", msg("account.noUser", { user }));
    const caller = account.active ? signedIn(context.app.model, user, account.roles) : SIGNED_OUT;
    return explain({ ...context, caller: { ...caller, audience: "admins" } }, entity, id, context.caller);
  },
});

export const measure = optionalText(
  "`count` (the default), or `sum`, `avg`, `min` or `max` of an expression, as in `max(id)`.",
);

export const totals = operation({
  input: {
    ...FILTER,
    value: measure,
    by: optionalText(
      "A field, a path, or `month of created_at` (also `day`, `week`, `quarter`, `year`). Or two, with a comma between them.",
    ),
    subtotals: flag("With two keys: adds the totals by each key alone, and of all."),
    titles,
  },
  output: z.union([totalsSchema, pivotSchema]),
  async run(context, input) {
    const entity = entityToRead(context, input.entity);
    const { value, by, subtotals, titles } = input;
    const query = { ...criteriaOf(context, entity, input), value, by, subtotals, titles };
    if (keySources(query).length < 2 && !subtotals) return readTotals(context, entity, query);
    return pivotAnswer(await readPivot(context, entity, query), query);
  },
});
