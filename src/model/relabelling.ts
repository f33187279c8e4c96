import { labelOf } from "../expr/label.ts";
import { USER } from "../expr/tree.ts";
import { itemType } from "../expr/type.ts";
import { textIn } from "../messages/language.ts";
import { isApplication } from "./application.ts";
import type { Call } from "./call.ts";
import { documentLabel } from "./document-calls.ts";
import type { Entity } from "./entity.ts";
import type { Field } from "./field.ts";
import type { Language, Phrase } from "./language.ts";
import type { PageLook } from "./look.ts";
import { memoize } from "./lookup.ts";
import type { Model } from "./model.ts";
import { ADMIN, isImplicitRole } from "./permissions.ts";
import { routeLabel } from "./screen.ts";
import { pluralOf } from "./shown-labels.ts";
import type { Transition } from "./workflow.ts";

type Relabel = (phrase: Phrase) => string;

const modelsIn = memoize((model: Model) =>
  memoize(
    (language: Language): Model => ({
      ...relabelled(model, ({ text, sense }) => textIn(language, text, sense)),
      languages: [language],
    }),
  ),
);

/** The Model as if it were written in that language. It is for labels alone: plans belong to the original. */
export const modelIn = (model: Model, language: Language): Model =>
  language === model.languages[0] ? model : modelsIn(model)(language);

/**
 * The one list of the texts without holes that people read. It serves both to collect and to translate them.
 * What is built in has its words in Ninefold's own catalogue.
 */
export function relabelled(model: Model, relabel: Relabel): Model {
  const say: Relabel = (phrase) => (phrase.text.trim() === "" ? phrase.text : relabel(phrase));
  return {
    ...model,
    name: say({ text: model.name, place: "The application's name", line: 1 }),
    purpose: say({ text: model.purpose, place: "The application's purpose, in Markdown", line: 1 }),
    entities: mapped(model.entities, (entity) => relabelledEntity(model, entity, say)),
    application: relabelledEntity(model, model.application, say),
    roles: mapped(model.roles, (role) => ({
      ...role,
      label: isBuiltInRole(role.name)
        ? role.label
        : say({ text: role.label, place: `The role ${role.name}`, line: role.line }),
    })),
    panels: model.panels.map((panel) => ({
      ...panel,
      title: say({ text: panel.title, place: `A title on the page ${panel.route}`, line: panel.line }),
    })),
    calls: mapped(model.calls, (call) => relabelledCall(call, say)),
    look: { ...model.look, pages: mapped(model.look.pages, (page, route) => relabelledPage(model, route, page, say)) },
  };
}

const isBuiltInRole = (name: string): boolean => name === ADMIN || isImplicitRole(name);

const mapped = <Item>(items: ReadonlyMap<string, Item>, map: (item: Item, key: string) => Item): Map<string, Item> =>
  new Map([...items].map(([key, item]) => [key, map(item, key)]));

function relabelledEntity(model: Model, entity: Entity, say: Relabel): Entity {
  const { name, line } = entity;
  const owner = isApplication(entity) ? "the application" : name;
  const fields = mapped(entity.fields, (field) =>
    field.line > 0 ? relabelledField(field, `the field ${name}.${field.name}`, say) : field,
  );
  return {
    ...entity,
    ...(name === USER || isApplication(entity)
      ? { plural: entity.plural && say({ text: entity.plural, place: `Several ${name} records`, line }) }
      : namesOf(model, entity, say)),
    description: say({ text: entity.description, place: `Description of ${owner}, in Markdown`, line }),
    fields,
    states: entity.states.map((state) => {
      const place = `The state ${state.name} of ${name}`;
      return { ...state, label: say({ text: state.label, sense: "state or choice", place, line: state.line }) };
    }),
    transitions: entity.transitions.map((row) =>
      relabelledRow(row, `the action ${row.action} of ${owner}`, fields, say),
    ),
  };
}

function namesOf(model: Model, entity: Entity, say: Relabel): Pick<Entity, "label" | "plural"> {
  const { name, line } = entity;
  const label = say({ text: entity.label, place: `One ${name} record`, line });
  const text = pluralOf(model, entity);
  const plural = say({
    text,
    sense: text === entity.label ? "plural" : undefined,
    place: `Several ${name} records`,
    line,
  });
  return {
    label,
    // A plural that is not translated must not be made up by English rules from a label that is.
    plural: plural !== text ? plural : label !== entity.label ? label : entity.plural,
  };
}

function relabelledField(field: Field, of: string, say: Relabel): Field {
  const { line, group } = field;
  const item = itemType(field.type);
  const choice = (name: string): string =>
    say({ text: labelOf(name), sense: "state or choice", place: `The choice ${name} of ${of}`, line });
  return {
    ...field,
    label: say({ text: field.label, place: `Label of ${of}`, line }),
    notes: say({ text: field.notes, place: `Help text of ${of}`, line }),
    group: group && say({ text: group, place: `Group of ${of}`, line }),
    choiceLabels: item.kind === "choice" ? new Map(item.options.map((name) => [name, choice(name)])) : undefined,
  };
}

function relabelledRow(row: Transition, of: string, fields: Entity["fields"], say: Relabel): Transition {
  const { line, confirm } = row;
  const isUnlabelled = row.who.kind === "write" && row.label.toLowerCase() === row.action;
  return {
    ...row,
    label: isUnlabelled ? row.label : say({ text: row.label, sense: "action", place: `Label of ${of}`, line }),
    confirm: confirm && say({ text: confirm, place: `Question before ${of}`, line }),
    asks: row.asks.map((ask) => {
      const field = ask.stored ? fields.get(ask.field.name) : undefined;
      return { ...ask, field: field ?? relabelledField(ask.field, `the input ${ask.field.name} of ${of}`, say) };
    }),
  };
}

function relabelledCall(call: Call, say: Relabel): Call {
  if (call.kind === "inbound") return call;
  const [text, what] = call.kind === "document" ? [documentLabel(call), "document"] : [labelOf(call.name), "call"];
  return { ...call, label: say({ text, place: `Name of the ${what} ${call.name}`, line: call.line }) };
}

function relabelledPage({ panels }: Model, route: string, page: PageLook, say: Relabel): PageLook {
  const rows = panels.filter((panel) => panel.route === route);
  const said = (text: string | undefined, what: string): string | undefined =>
    text && say({ text, place: `${what} of the page ${route}`, line: rows[0]?.line ?? 0 });
  const goesByRoute = page.name === undefined && (rows.length > 1 || rows[0]?.title === "");
  return {
    ...page,
    name: said(page.name, "Name"),
    routeLabel: goesByRoute ? said(routeLabel(route), "Name") : undefined,
    menu: said(page.menu, "Menu"),
  };
}
