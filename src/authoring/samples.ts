import type { Compilation } from "../compiler/compile.ts";
import {
  CONSTANTS,
  ERRORS,
  FIELDS,
  GRANTS,
  ROLES,
  RULES,
  SECTIONS,
  SETTINGS,
  STEPS,
  TRANSITIONS,
} from "../compiler/markdown/layouts.ts";
import { labelOf, slugOf } from "../expr/label.ts";
import { USER } from "../expr/tree.ts";
import type { Entity } from "../model/entity.ts";
import type { Model } from "../model/model.ts";
import { ADMIN, ANYONE } from "../model/permissions.ts";
import { Growth } from "./growth.ts";
import type { SectionName } from "./outline.ts";

/** Adds rows about one entity, and says what they do. Gives nothing where they would not suit that entity. */
type Sample = (growth: Growth, subject: Entity) => string | undefined;

/** Whoever is given the right to change a record later can take these actions too. */
const EDITORS = "Member where can(update, this)";

const ownEntities = (model: Model): Entity[] => [...model.entities.values()].filter(({ name }) => name !== USER);
const isPart = (entity: Entity): boolean => [...entity.fields.values()].some(({ parent }) => parent);
const nounOf = ({ label }: Entity): string => label.toLowerCase();
const snakeOf = ({ name }: Entity): string => slugOf(name).replaceAll("-", "_");
const namesIn = ({ fields, transitions }: Entity): string[] => [
  ...fields.keys(),
  ...transitions.map(({ action }) => action),
];

const purpose: Sample = (growth, subject) => {
  const opening = growth.isOpen(SECTIONS.purpose) ? "This application keeps" : "It keeps";
  const sentence = `${opening} every ${nounOf(subject)} in one place, with who changed it and when.`;
  if (growth.model.purpose.includes(sentence.slice(opening.length))) return undefined;
  growth.append(SECTIONS.purpose, sentence);
  return "A sentence for the home page.";
};

const screens: Sample = (growth, subject) => {
  const { panels } = growth.model;
  if (growth.isOpen(SECTIONS.screens)) {
    // The first row puts an end to the screens that an open section gives.
    for (const { entity, shows } of panels) {
      if (entity && (shows.kind === "list" || shows.kind === "board")) growth.addScreen(shows.kind, entity);
    }
  } else if (panels.some(({ entity, shows }) => entity === subject.name && shows.kind === "figure")) return undefined;
  growth.addScreen("count", subject.name);
  const kept = growth.isOpen(SECTIONS.screens) ? ", and the screens that there are now" : "";
  return `A page that counts the ${nounOf(subject)} records${kept}.`;
};

const entities: Sample = (growth, subject) => {
  const name = growth.unusedTitle("Note");
  growth.addEntity(name, [
    { Field: "text", Type: "text", Options: "required" },
    { Field: "about", Type: subject.name, Options: "clear on delete" },
    { Field: "written_on", Type: "date", Default: "today" },
  ]);
  return `The entity ${name}, which points to ${subject.name}.`;
};

const states: Sample = (growth, subject) => {
  const taken = namesIn(subject);
  if (["state", "state_since", "create"].some((name) => taken.includes(name))) return undefined;
  growth.addRows(
    TRANSITIONS,
    [
      { Action: "create", To: "Open" },
      { Action: growth.unused("start", taken), From: "Open", To: "Started", Who: EDITORS },
      { Action: growth.unused("finish", taken), From: "Open, Started", To: "Done (final, green)", Who: EDITORS },
    ],
    subject.name,
  );
  if (!growth.isOpen(SECTIONS.screens)) growth.addScreen("board", subject.name);
  return `Each ${nounOf(subject)} goes from Open to Started to Done, on a board.`;
};

const rules: Sample = (growth, subject) => {
  const existing = [...subject.fields.values()].find(
    ({ name, format, origin, system, hidden }) =>
      format === "text" &&
      origin.kind === "input" &&
      !system &&
      !hidden &&
      !subject.rules.some(({ field }) => field === name),
  );
  const field = existing?.name ?? growth.unused("remark", namesIn(subject));
  const [limit, error] = [growth.unusedCode(`MAX_${field}_LENGTH`), growth.unusedCode(`${field}_TOO_LONG`)];
  const When = existing?.required ? "" : `${field} is not empty`;
  if (existing === undefined) growth.addRows(FIELDS, [{ Field: field, Type: "text" }], subject.name);
  growth.addRows(RULES, [
    { Entity: subject.name, Rule: `length(${field}) <= ${limit}`, When, Field: field, Error: error },
  ]);
  growth.addRows(ERRORS, [{ Code: error, Message: `Keep it to {${limit}} characters.` }]);
  growth.addRows(CONSTANTS, [{ Name: limit, Value: "80" }]);
  const what = existing ? `the ${labelOf(field).toLowerCase()}` : "a new remark";
  return `A limit to the length of ${what} of each ${nounOf(subject)}, with its error and its constant.`;
};

const permissions: Sample = (growth, subject) => {
  if (!growth.isOpen(SECTIONS.permissions)) {
    const reader = growth.unusedTitle("Auditor");
    growth.addRows(ROLES, [{ Role: reader }]);
    growth.addRows(GRANTS, [{ Role: reader, May: "read", Entity: subject.name }]);
    return `The role ${reader}, which may read every ${nounOf(subject)}.`;
  }
  const [staff, manager] = [growth.unusedTitle("Staff"), growth.unusedTitle("Manager")];
  const own = ownEntities(growth.model).map(({ name }) => name);
  const Entity = own.join(", ");
  // The first row puts an end to the rights that an open section gives an Admin.
  const hasUserFields = [...(growth.model.entities.get(USER)?.fields.values() ?? [])].some(({ line }) => line > 0);
  growth.addRows(ROLES, [{ Role: staff }, { Role: manager, Includes: staff }]);
  growth.addRows(GRANTS, [
    { Role: ADMIN, May: "all", Entity: hasUserFields ? `${Entity}, ${USER}` : Entity },
    { Role: staff, May: "read", Entity: USER, Fields: "name" },
    { Role: staff, May: "all", Entity, Where: "created_by = me" },
    { Role: manager, May: "read, update", Entity },
  ]);
  return `${staff} work on their own records, and a ${manager} on everyone's. An Admin keeps all rights.`;
};

const calls: Sample = (growth, subject) => {
  const call = growth.unused(`${snakeOf(subject)}_reminder`, growth.model.calls.keys());
  const action = growth.unused("remind", namesIn(subject));
  const settings = { For: subject.name, Notify: "created_by", Subject: "Please look at {this}" };
  growth.addRows(
    SETTINGS,
    Object.entries(settings).map(([Setting, Value]) => ({ Setting, Value })),
    call,
  );
  growth.addRows(TRANSITIONS, [{ Action: action, Who: EDITORS, Then: `call ${call}` }], subject.name);
  return `A notification for whoever created the ${nounOf(subject)}, with the button that sends it.`;
};

const errors: Sample = (growth, subject) => {
  if (growth.model.reworded.has("FORBIDDEN")) return rules(growth, subject);
  growth.addRows(ERRORS, [{ Code: "FORBIDDEN", Message: "You may not do this. Ask an Admin if you need to." }]);
  return "Your own words for the built-in error FORBIDDEN.";
};

const constants: Sample = (growth, subject) => {
  const [name, field] = [growth.unusedCode(`${snakeOf(subject)}_TERM`), growth.unused("due_on", namesIn(subject))];
  growth.addRows(CONSTANTS, [{ Name: name, Value: "7 days" }]);
  growth.addRows(FIELDS, [{ Field: field, Type: "date", Default: `today + ${name}` }], subject.name);
  return `A term of seven days, with the date on which each ${nounOf(subject)} is due.`;
};

const examples: Sample = (growth, subject) => {
  const { cases } = growth.model.examples;
  const title = `A visitor cannot list ${subject.name}`;
  const isPublic = subject.grants.some(({ role }) => role === ANYONE);
  if (isPublic || cases.some(({ name }) => name === title)) return undefined;
  growth.addRows(STEPS, [{ As: "anyone", Do: `list ${subject.name}`, Expect: "NOT_SIGNED_IN" }], title);
  return `A test that nobody sees any ${nounOf(subject)} without signing in.`;
};

const SAMPLES: Record<SectionName, Sample> = {
  ...{ purpose, screens, entities, states, rules },
  ...{ permissions, calls, errors, constants, examples },
};

/**
 * A sample for one section that fits the specification, as the text that results, which compiles.
 * It is about the first entity that it suits, and otherwise brings one along.
 */
export function sampleFor(
  model: Model,
  section: SectionName,
  compile: (text: string) => Compilation,
): { summary: string; text: string } | undefined {
  const modelOf = (text: string): Model | undefined => {
    const compilation = compile(text);
    return compilation.ok ? compilation.model : undefined;
  };
  const about = (base: Model, subject: Entity): { summary: string; text: string } | undefined => {
    const growth = new Growth(base);
    const summary = SAMPLES[section](growth, subject);
    return summary && modelOf(growth.text) ? { summary, text: growth.text } : undefined;
  };

  const subjects = ownEntities(model).filter((entity) => !isPart(entity));
  for (const subject of subjects) {
    const sample = about(model, subject);
    if (sample) return sample;
  }
  // Nobody wants an entity only so as to have a further sentence, figure or test.
  if (subjects.length > 0 && ["purpose", "screens", "examples"].includes(section)) return undefined;

  const growth = new Growth(model);
  const name = ["Task", "Chore", "Errand"].find((one) => growth.unusedTitle(one) === one) ?? growth.unusedTitle("Task");
  growth.addEntity(name, [
    { Field: "title", Type: "text", Options: "required" },
    { Field: "details", Type: "long text" },
    { Field: "priority", Type: "one of Low, Normal, High (red)", Default: "Normal" },
  ]);
  const grown = modelOf(growth.text);
  const subject = grown?.entities.get(name);
  if (grown === undefined || subject === undefined) return undefined;
  if (section === "entities") return { summary: `The entity ${name}, with three fields.`, text: growth.text };
  const sample = about(grown, subject);
  return sample && { ...sample, summary: `${sample.summary} It brings the entity ${name} along.` };
}
