import { ALL_SETTINGS } from "../compiler/calls/declarations.ts";
import { METHODS } from "../compiler/calls/request.ts";
import { whyWithheld } from "../compiler/checking/writability.ts";
import { EFFECT_WORDS } from "../compiler/effects/effects.ts";
import { FLAGS } from "../compiler/entities/field-options.ts";
import { TYPE_NAMES } from "../compiler/entities/types.ts";
import { iconNames } from "../compiler/look/icons.ts";
import { LAYOUTS, SECTIONS } from "../compiler/markdown/layouts.ts";
import { PANEL_STARTS } from "../compiler/screens/shows.ts";
import { THIS } from "../expr/tree.ts";
import { entityOf, recordType } from "../expr/type.ts";
import { isApplication, THE_APPLICATION } from "../model/application.ts";
import { COLOURS } from "../model/colour.ts";
import type { Field } from "../model/field.ts";
import { LANGUAGES } from "../model/language.ts";
import { allLinks } from "../model/links.ts";
import { LOOK_CONSTANTS } from "../model/look.ts";
import { workflowOwners } from "../model/lookup.ts";
import { PERIODS, TOTAL_AGGREGATES } from "../model/screen.ts";
import { MARKS, SYMBOLOGIES } from "../model/template.ts";
import { WRITE_ACTIONS } from "../model/workflow.ts";
import { pageEntityAt } from "./context.ts";
import {
  type CursorContext,
  entityBehind,
  expressionTerms,
  follow,
  NAME,
  namesIn,
  pattern,
} from "./expression-terms.ts";
import {
  actionTerms,
  callTerms,
  constantTerms,
  entityTerms,
  errorTerms,
  fieldTerm,
  fieldTerms,
  roleTerms,
  stateTerms,
  type Term,
  variable,
  words,
} from "./terms.ts";

type Completer = (context: CursorContext) => Term[];

const OPERATIONS = words("read", "create", "update", "delete");
const TYPES = words(...TYPE_NAMES.map((name) => (name === "decimal" ? "decimal(2)" : name)));

const STATEMENT_START = String.raw`(?:^|;|<br ?/?>)\s*`;
const startsStatement = (before: string): boolean => pattern(`${STATEMENT_START}$`).test(before);
const lastStatement = (before: string): string => before.split(/;|<br ?\/?>/).at(-1) ?? "";

const roles: Completer = ({ model }) => roleTerms(model);
const entities: Completer = ({ model }) => entityTerms(model);
const isInBrackets = (before: string): boolean => /\([^()]*$/.test(before);
const states: Completer = ({ entity, place }) =>
  isInBrackets(place.before) ? words("final", ...COLOURS, "was") : stateTerms(entity);
const fields: Completer = (at) =>
  at.place.before.endsWith(".") ? expressionTerms(at) : fieldTerms(at.model, at.entity);

const isEditable = (field: Field | undefined): boolean => field !== undefined && !whyWithheld(field, "update");

/** Text for people, which has names only between braces. */
const holes: Completer = (at) =>
  /\{[^{}]*$/.test(at.place.before)
    ? [...expressionTerms(at), ...words("link", "if", "else", "for", "end", ...printedWords(at))]
    : [];

function printedWords({ place }: CursorContext): string[] {
  if (place.section !== SECTIONS.calls || place.cell("document") === "") return [];
  return place.column === "footer"
    ? [...MARKS, ...SYMBOLOGIES]
    : place.column === "body"
      ? ["logo", ...SYMBOLOGIES]
      : [];
}

const documents: Completer = ({ model }) =>
  callTerms(model).filter(({ name }) => model.calls.get(name)?.kind === "document");

const types: Completer = (at) => {
  const { model, entity, place } = at;
  const [, target = "", word] = pattern(String.raw`(${NAME})\s+(via|where)\s`).exec(place.before) ?? [];
  const other = model.entities.get(target);
  if (other && word === "via") return fieldTerms(model, other);
  if (other && entity)
    return expressionTerms({ ...at, entity: other, variables: [variable(THIS, recordType(entity.name))] });
  if (place.before.includes("=")) return expressionTerms(at);
  if (/^\s*(?:one|some) of\s/.test(place.before) && isInBrackets(place.before)) return words(...COLOURS, "was");
  if (/^\s*link\s/.test(place.before)) return /\sfor\s/.test(place.before) ? constantTerms(model) : words("for");
  if (/^\s*(?:one of|some of|serial)\s/.test(place.before))
    return /\son\s+$/.test(place.before) ? actionTerms(entity) : holes(at);
  return place.before.trim() === ""
    ? [...TYPES, ...entityTerms(model)]
    : [...entityTerms(model), ...words("via", "where")];
};

const who: Completer = (at) => {
  const statement = lastStatement(at.place.before);
  if (/(?:^\s*(?:after|at|every)|\bwhere)\s/.test(statement)) return expressionTerms(at);
  return pattern(String.raw`${NAME}\s+$`).test(statement)
    ? words("where")
    : [
        ...roles(at),
        ...(at.entity && isApplication(at.entity) ? words("once", "every") : words("system", "after", "at", "every")),
      ];
};

const effects: Completer = (at) => {
  const { model, entity, place } = at;
  const [, verb] =
    pattern(String.raw`(?:^|[;:(>])\s*(?:find\s+or\s+)?(do|call|create|apply|refuse)\s+$`).exec(place.before) ?? [];
  if (verb === "call") return callTerms(model);
  if (verb === "apply") return [...(at.blocks ?? [])];
  if (verb === "refuse") return errorTerms(model);
  if (verb === "create") return entityTerms(model);
  if (verb === "do") {
    const record = pattern(String.raw`^[^;]*?\son\s+([\p{L}\p{N}_.]+)`).exec(
      place.text.slice(place.before.length),
    )?.[1];
    return actionTerms(entityBehind(model, follow(model, namesIn(at), record)) ?? entity);
  }
  if (startsStatement(place.before) || /:\s*\(?\s*$/.test(place.before)) return words(...EFFECT_WORDS, "else");
  const created = pattern(String.raw`\bcreate\s+(${NAME})\s*\((?:(?:[^()]|\([^()]*\))*,)?\s*$`).exec(place.before)?.[1];
  return created === undefined ? expressionTerms(at) : fieldTerms(model, model.entities.get(created));
};

const pageLists: Completer = ({ model, place }) =>
  [...(pageEntityAt(model, place.cell)?.fields.values() ?? [])]
    .filter(({ type }) => type.kind === "list" && entityOf(type) !== undefined)
    .map((field) => fieldTerm(model, field));

const shows: Completer = (at) => {
  const { before } = at.place;
  if (before.trim() === "") return words(...PANEL_STARTS);
  if (/^\s*form\s+for\s+\S+\s/.test(before)) return formEndings(at);
  if (/\s(?:of|for)\s+$/.test(before) && !/\sby\s/.test(before)) return [...pageLists(at), ...entities(at)];
  if (/^\s*text\s+$/.test(before)) return [...(at.blocks ?? [])];
  if (/^\s*filter\s.*(?:\sby\s+|,\s*)$/.test(before)) return fields(at);
  if (/\s(?:by|and)\s+$/.test(before) && /^\s*(?:list|count|sum|avg|min|max)\b/.test(before)) {
    return [...fields(at), ...words(...PERIODS.map((period) => `${period} of`))];
  }
  return /[(.]$|\s(?:by|from|to|of)\s+$/.test(before) ? fields(at) : words("by", "and", "from", "to");
};

const formEndings: Completer = (at) => {
  const { before } = at.place;
  if (/\swith\s/.test(before)) return fields(at);
  if (/\srepeating\s/.test(before)) return words("with");
  return /\sin\s/.test(before) ? words("steps") : words("in steps", "repeating");
};

/** The names that `Then` gives count here too. */
const opens: Completer = (at) => {
  const withThen = { ...at, place: { ...at.place, text: at.place.cell("then") } };
  if (at.place.before.endsWith(".")) return expressionTerms(withThen);
  const leadsSomewhere = ({ name, type }: Term): boolean =>
    (type?.kind === "record" && name !== "old") || at.entity?.fields.get(name)?.format === "url";
  const documents = callTerms(at.model).filter(({ name }) => at.model.calls.get(name)?.kind === "document");
  return [...namesIn(withThen).filter(leadsSomewhere), ...(/\son\s/.test(at.place.before) ? [] : documents)];
};

const commands: Completer = ({ model, place, entity, variables }) => {
  const [verb, ...rest] = place.before.trimStart().split(/\s+/);
  if (rest.length === 0) {
    const actions = entity ? actionTerms(entity) : workflowOwners(model).flatMap(actionTerms);
    return [...OPERATIONS, ...words("list", "find", "wait", "reply to", "fail", "receive", "print"), ...actions];
  }
  if (place.before.endsWith(".")) return expressionTerms({ model, place, entity, variables });
  if (["create", "list", "find"].includes(verb ?? ""))
    return rest.length === 1 ? entityTerms(model) : [...words("as"), ...variables];
  if (verb === "print" && rest.length <= 2)
    return rest.length === 1 ? documents({ model, place, entity, variables }) : words("on");
  return ["reply", "fail", "receive"].includes(verb ?? "") ? callTerms(model) : [...variables];
};

const actors: Completer = (at) => {
  const { model, variables, place } = at;
  if (/^\s*holder\s+of\s/.test(place.before)) return place.before.endsWith(".") ? expressionTerms(at) : [...variables];
  return [
    ...variables.filter(({ name }) => model.examples.people.some((person) => person.name === name)),
    ...words("anyone", ...(allLinks(model).length > 0 ? ["holder of"] : [])),
  ];
};

const expectations: Completer = (at) => {
  if (/\bcalled\s+$/.test(at.place.before)) return callTerms(at.model);
  const openers = startsStatement(at.place.before) ? [...errorTerms(at.model), ...words("called", "not called")] : [];
  return [...expressionTerms(at), ...openers];
};

const recipients: Completer = (at) => [...expressionTerms(at), ...(at.place.before.endsWith(".") ? [] : roles(at))];
const secrets: Completer = ({ model }) => constantTerms(model);

const shape: Completer = ({ place: { before } }) => {
  if (/\blist\s+of\s+$/.test(before)) return TYPES;
  return /:\s*$/.test(before) ? [...TYPES, ...(isInBrackets(before) ? [] : words("list of"))] : [];
};

const verification: Completer = (at) => {
  const { before } = at.place;
  if (/\sas\s/.test(before)) return /\sas\s+$/.test(before) ? words("Stripe", "Slack", "HMAC in") : [];
  return before.trim() === "" ? [...secrets(at), ...words("nothing")] : words("as");
};

const signIn: Completer = (at) => {
  const { before } = at.place;
  if (/\{[^{}]*$/.test(before)) return constantTerms(at.model);
  if (before.trim() === "") return words("OAuth at");
  if (/\sat\s+\S+\s+$/.test(before)) return words("as");
  return /,\s*\S+\s+$/.test(before) ? words("for") : [];
};

/** By column or setting. No two sections use one name in different senses, but for `For`. */
const COMPLETERS = new Map<string, Completer>(
  Object.entries({
    header: ({ place }) =>
      words(...LAYOUTS.flatMap(({ section, columns }) => (section === place.section ? columns : []))),
    heading(at) {
      if (at.place.section === SECTIONS.states) return [...entities(at), ...words(THE_APPLICATION)];
      return at.place.section === SECTIONS.entities && isInBrackets(at.place.before) ? words("plural", "was") : [];
    },
    shows,
    where: expressionTerms,
    fields: (at) => [...fields(at), ...(at.place.section === SECTIONS.permissions ? words("all but") : [])],
    sort: fields,
    edits: (at) => fields(at).filter(({ name }) => isEditable(at.entity?.fields.get(name))),
    buttons: ({ entity }) => actionTerms(entity),
    totals: (at) => (/\([^)]*$/.test(at.place.before) ? fields(at) : words(...TOTAL_AGGREGATES)),
    menu: ({ model }) => words(...new Set([...model.look.pages.values()].flatMap(({ menu }) => menu ?? []))),
    icon({ place }) {
      // An editor takes each part between hyphens for a word.
      const typed = place.before.trimStart();
      return words(...iconNames().flatMap((name) => (name.startsWith(typed) ? name.slice(typed.length) : [])));
    },
    name: ({ model }) =>
      words(
        ...[...LOOK_CONSTANTS, LANGUAGES, ...model.constants.keys()].filter((name) => !model.constants.get(name)?.line),
      ),
    for: (at) => (at.place.section === SECTIONS.calls ? entities(at) : roles(at)),
    field: (at) => (at.place.section === SECTIONS.entities ? [] : fields(at)),
    type: types,
    default: expressionTerms,
    options: () => words(...FLAGS, "was"),
    "shown when": expressionTerms,
    action: ({ entity }) => [...words(...WRITE_ACTIONS), ...actionTerms(entity)],
    from: (at) => [...states(at), ...(isInBrackets(at.place.before) ? [] : words("any"))],
    to: states,
    who,
    when: expressionTerms,
    asks: (at) => (/:\s*$/.test(at.place.before) ? [...TYPES, ...entities(at)] : fields(at)),
    waits: () => words("yes", "no"),
    opens,
    entity: entities,
    rule: (at) => [...expressionTerms(at), ...(at.place.before.trim() === "" ? words("unique", "no_overlap") : [])],
    error: ({ model }) => errorTerms(model),
    role: roles,
    includes: roles,
    may: () => [...OPERATIONS, ...words("all")],
    never: ({ model, entity }) => [
      ...OPERATIONS,
      ...(entity ? [entity] : [...model.entities.values()]).flatMap(actionTerms),
    ],
    setting: () => words(...ALL_SETTINGS),
    request: (at) => (at.place.before.trim() === "" ? words(...METHODS) : holes(at)),
    headers: holes,
    subject: holes,
    body: holes,
    sends: expressionTerms,
    email: recipients,
    notify: recipients,
    attach: (at) => [...expressionTerms(at), ...(at.place.before.endsWith(".") ? [] : documents(at))],
    document: holes,
    footer: holes,
    page: ({ place }) =>
      place.section === SECTIONS.calls ? words("A4", "Letter", "landscape", "labels 3 x 8 on A4", "100 x 50 mm") : [],
    "keep in": ({ model, entity }) =>
      fieldTerms(model, entity).filter(({ name }) => entity?.fields.get(name)?.type.kind === "file"),
    finds: expressionTerms,
    reply: shape,
    receives: shape,
    answers: (at) =>
      expressionTerms({ ...at, place: { ...at.place, text: `${at.place.cell("then")}; ${at.place.text}` } }),
    "sends as": () => words("form", "JSON"),
    "signs in with": signIn,
    "signed with": secrets,
    "verified with": verification,
    "on success": effects,
    "on failure": effects,
    message: holes,
    value: (at) =>
      at.place.cell("name").includes("(")
        ? expressionTerms(at)
        : [...constantTerms(at.model), ...words("env", "secret")],
    roles,
    as: actors,
    do: commands,
    with: (at) => (startsStatement(at.place.before) ? fields(at) : expressionTerms(at)),
    expect: expectations,
  } satisfies Record<string, Completer>),
).set("then", effects);

/** What may be written at the place, the likeliest first. */
export const termsAt: Completer = (context) => COMPLETERS.get(context.place.column)?.(context) ?? [];
