import type { Model } from "../../model/model.ts";
import { type Actor, keyOf, type ScenarioPerson } from "../../model/scenario.ts";
import { personRef } from "./example-steps.ts";
import type { Happening, PlayedStep } from "./player.ts";
import type { Failure } from "./shrink.ts";
import { forbiddenCondition, Wording } from "./wording.ts";

const AND = new Intl.ListFormat("en-GB");

/** More than this would bury the step itself. */
const MOST_CONSEQUENCES = 3;

/** For authors, as diagnostics are. */
export function storyOf(model: Model, failure: Failure): string[] {
  const wording = new Wording(model, failure);
  const people = failure.people.map((person, index) => introduced(person, wording.record(personRef(index + 1))));
  const steps = failure.played.map((one, position) => {
    const values = wording.valuesOf(one.step);
    return `${position + 1}. ${deed(one, position, wording)}${values && ` with ${values}`}.${consequences(one, wording)}`;
  });
  return [...(people.length > 0 ? [`${people.join(", ")}.`] : []), ...steps, ending(model, failure, wording)];
}

const introduced = ({ roles }: ScenarioPerson, name: string): string =>
  roles.length > 0 ? `${name} is ${AND.format(roles)}` : `${name} has no role`;

function someone(actor: Actor, wording: Wording): string {
  if (actor.kind === "anyone") return "A visitor";
  return `${actor.kind === "holder" ? "The " : ""}${wording.actor(actor)}`;
}

function deed({ step, subject }: PlayedStep, position: number, wording: Wording): string {
  const about = subject ? ` for ${wording.record(subject)}` : "";
  switch (step.kind) {
    case "create":
      return `${someone(step.as, wording)} creates ${subject ? wording.record(subject) : step.entity}`;
    case "update":
    case "delete":
      return `${someone(step.as, wording)} ${step.kind}s ${wording.record(step.record)}`;
    case "act":
      return `${someone(step.as, wording)} takes \`${step.action}\`${step.record ? ` on ${wording.record(step.record)}` : ""}`;
    case "wait":
      return `Everyone waits ${wording.wait(position).replace(/^(?=\d)/, "for ")}`;
    case "reply":
      return `The call \`${step.call}\`${about} succeeds`;
    case "fail":
      return `The call \`${step.call}\`${about} fails`;
    case "receive":
      return `The call \`${step.call}\` arrives${about}`;
  }
}

function consequences({ step, subject, happenings }: PlayedStep, wording: Wording): string {
  const isSaid = (one: Happening): boolean =>
    (step.kind === "create" || step.kind === "delete") && subject !== undefined && keyOf(one) === keyOf(subject);
  const latest = new Map<string, string>();
  for (const one of happenings) {
    const name = wording.record(one);
    if (one.kind !== "updated" && !isSaid(one))
      latest.set(name, `${name} is ${one.kind}${one.state ? ` as ${one.state}` : ""}`);
    else if (one.state) latest.set(name, `${name} is ${one.state}`);
  }
  const told = [...latest.values()];
  const more = told.length - MOST_CONSEQUENCES;
  const clauses = more > 1 ? [...told.slice(0, MOST_CONSEQUENCES), `${more} more records change`] : told;
  return clauses.length > 0 ? ` Now ${AND.format(clauses)}.` : "";
}

function ending(model: Model, { breach, played }: Failure, wording: Wording): string {
  const { line, never, field, reader } = breach;
  const record = wording.record(breach.record);
  if (never === "be") {
    const condition = `\`${forbiddenCondition(model, line).replaceAll("`", "")}\``;
    return played.at(-1)?.mended
      ? `Between two timers of that moment, ${condition} held for ${record}.`
      : `So ${condition} holds for ${record}.`;
  }
  const target = field ? `the ${field} of ${record}` : record;
  if (reader) return `${someone(reader, wording)} can now read ${target}, which line ${line} rules out.`;
  return `That was \`${never}\` on ${target}, which line ${line} rules out.`;
}
