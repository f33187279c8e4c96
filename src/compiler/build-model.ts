import { BARE_APPLICATION, THE_APPLICATION } from "../model/application.ts";
import { currencyPlaces } from "../model/currency.ts";
import type { Entity } from "../model/entity.ts";
import { LANGUAGES } from "../model/language.ts";
import type { Model } from "../model/model.ts";
import { compileCalls } from "./calls/calls.ts";
import { declareCalls } from "./calls/declarations.ts";
import type { Context } from "./checking/context.ts";
import type { Prose } from "./checking/prose.ts";
import type { EffectContext } from "./checking/signatures.ts";
import { compileConstants } from "./constants/constants.ts";
import { declareBlocks, warnOfUnusedBlocks } from "./effects/named-blocks.ts";
import { declareEntities, draftEntity } from "./entities/declarations.ts";
import { checkSerialActions, compileEntities } from "./entities/entities.ts";
import { declareErrors, rewordedErrors } from "./errors/errors.ts";
import { compileExamples } from "./examples/examples.ts";
import { withLanguages } from "./languages/languages.ts";
import { compileLook } from "./look/look.ts";
import { compilePages } from "./look/pages.ts";
import type { Document } from "./markdown/document.ts";
import { SECTIONS } from "./markdown/layouts.ts";
import { checkPermissionCycles } from "./permissions/cycles.ts";
import { compileGrants } from "./permissions/grants.ts";
import { compilePromises } from "./permissions/promises.ts";
import { compileRoles } from "./permissions/roles.ts";
import type { Reader } from "./reading/reader.ts";
import { compileRules } from "./rules/rules.ts";
import { compileScreens } from "./screens/screens.ts";
import { compileApplication } from "./states/application.ts";
import { declareWorkflows } from "./states/states.ts";
import { actionsOf, checkWorkflow, compileTransition, withAsks } from "./states/transitions.ts";

/**
 * Compiles the sections in the order in which they need each other's names: roles, constants, states and fields;
 * then what actions ask and what calls are for; then everything that uses those.
 * After an error the result is incomplete, and must not be used.
 */
export function buildModel(reader: Reader, { name, purpose, open, effectFences, section }: Document): Model {
  const roles = compileRoles(reader, section(SECTIONS.permissions));
  const headings = declareEntities(reader, section(SECTIONS.entities));
  const {
    constants,
    options,
    lookRows,
    schema,
    functions: functionTable,
  } = compileConstants(reader, section(SECTIONS.constants), { roles, entities: headings });
  const moneyScale = currencyPlaces(options.currency);
  const workflows = declareWorkflows(reader, section(SECTIONS.states), headings);
  const drafts = [...headings.values()].map((heading) => {
    const states = workflows.get(heading.name)?.states ?? [];
    return draftEntity(reader, heading, { entities: headings, moneyScale, roles, states });
  });
  const prose: Prose[] = [];
  const errors = declareErrors({ ...reader, prose }, section(SECTIONS.errors));
  const declared: Context = { ...reader, ...compileEntities(reader, drafts, schema), errors, prose, moneyScale };

  const functions = functionTable.check(declared.schema);

  const outlines = [...declared.entities.values()];
  const rows = new Map(
    [...outlines, BARE_APPLICATION].map((entity) => [
      entity.name,
      withAsks(declared, entity, workflows.get(entity.name)),
    ]),
  );
  const callDrafts = declareCalls(declared, section(SECTIONS.calls));
  const actions = new Map([...rows].map(([entity, asking]) => [entity, actionsOf(asking)]));
  const blocks = declareBlocks(reader, effectFences);
  const context: EffectContext = { ...declared, actions, blocks, calls: callDrafts };
  checkSerialActions(context, drafts);

  const rules = compileRules(context, section(SECTIONS.rules));
  const grants = compileGrants(context, section(SECTIONS.permissions));
  const entities = new Map<string, Entity>();
  for (const outline of outlines) {
    const workflow = workflows.get(outline.name);
    if (workflow !== undefined) checkWorkflow(context, outline, workflow);
    const transitions = (rows.get(outline.name) ?? []).map((row) => compileTransition(context, outline, row));
    const own = { transitions, rules: rules.get(outline.name) ?? [], grants: grants.get(outline.name) ?? [] };
    entities.set(outline.name, { ...outline, ...own });
  }
  const application = compileApplication(
    context,
    rows.get(THE_APPLICATION) ?? [],
    workflows.get(THE_APPLICATION)?.line,
  );
  checkPermissionCycles(context, entities, roles.keys());
  const calls = compileCalls(context, callDrafts.values());
  warnOfUnusedBlocks(context);

  const model = {
    source: reader.source.text,
    name,
    purpose,
    open,
    entities,
    application,
    roles,
    ...compilePromises(context, section(SECTIONS.permissions)),
    panels: compileScreens(context, section(SECTIONS.screens)),
    calls,
    errors: new Map([...errors].map(([code, { message: _, ...row }]) => [code, row])),
    reworded: rewordedErrors(context),
    constants,
    functions,
    options,
    examples: compileExamples({ ...context, compiledCalls: calls }, section(SECTIONS.examples)),
  };
  const pages = compilePages(reader, section(SECTIONS.screens), model.panels);
  const hasDocuments = [...model.calls.values()].some(({ kind }) => kind === "document");
  const look = compileLook(reader, lookRows, constants, pages, hasDocuments);
  return withLanguages(context, lookRows.get(LANGUAGES), { ...model, components: reader.components, ...look });
}
