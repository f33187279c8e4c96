import type { Model } from "../../model/model.ts";
import { keyOf, type RecordRef } from "../../model/scenario.ts";
import { personRef } from "./example-steps.ts";
import type { PlayedStep } from "./player.ts";
import type { Failure } from "./shrink.ts";
import { recordsIn } from "./values.ts";
import { forbiddenCondition, Wording } from "./wording.ts";

type Row = readonly string[];

/** A whole `## Examples` section. It passes for as long as the promise is broken in this way. */
export function markdownOf(model: Model, failure: Failure): string {
  const wording = new Wording(model, failure);
  const people = failure.people.map((person, index) => [
    wording.record(personRef(index + 1)),
    person.roles.join(", "),
    wording.valuesOfPerson(person),
  ]);
  return [
    "## Examples",
    ...(people.length > 0 ? ["### People", table(["Person", "Roles", "With"], people)] : []),
    `### The promise on line ${failure.breach.line} is broken`,
    `${table(["As", "Do", "With", "Expect"], stepRows(model, failure, wording))}\n`,
  ].join("\n\n");
}

const table = (columns: Row, rows: readonly Row[]): string =>
  [line(columns), `${"|---".repeat(columns.length)}|`, ...rows.map(line)].join("\n");

const line = (cells: Row): string => `|${cells.map((cell) => (cell === "" ? " " : ` ${cell} `)).join("|")}|`;

function stepRows(model: Model, { played, breach }: Failure, wording: Wording): Row[] {
  const rows: Row[] = [];
  const named = new Set<string>();
  /** A record that an effect has made is looked up before it is first used. */
  function introduce(record: RecordRef): void {
    if (wording.isPerson(record) || named.has(keyOf(record))) return;
    named.add(keyOf(record));
    rows.push(["", `find ${record.entity} as ${wording.record(record)}`, `id = ${record.id}`, ""]);
  }

  for (const [position, one] of played.entries()) {
    const { step, subject } = one;
    for (const record of recordsIn(model, step)) introduce(record);
    if (step.kind === "create" && subject) named.add(keyOf(subject));
    rows.push(["as" in step ? wording.actor(step.as) : "", doing(one, position, wording), wording.valuesOf(step), ""]);
  }

  const { never, record, reader, field } = breach;
  if ((never !== "be" && never !== "read") || played.at(-1)?.mended) return rows;
  introduce(record);
  if (reader?.kind === "holder") introduce(reader.link);
  const shown = never === "be" ? forbiddenCondition(model, breach.line) : field ? `can(read, this.${field})` : "";
  return [...rows, [reader ? wording.actor(reader) : "", `read ${wording.record(record)}`, "", shown]];
}

function doing({ step, subject }: PlayedStep, position: number, wording: Wording): string {
  switch (step.kind) {
    case "create":
      return `create ${step.entity}${subject ? ` as ${wording.record(subject)}` : ""}`;
    case "update":
    case "delete":
      return `${step.kind} ${wording.record(step.record)}`;
    case "act":
      return step.record ? `${step.action} ${wording.record(step.record)}` : step.action;
    case "wait":
      return `wait ${wording.wait(position)}`;
    case "reply":
      return `reply to ${step.call}`;
    case "fail":
    case "receive":
      return `${step.kind} ${step.call}`;
  }
}
