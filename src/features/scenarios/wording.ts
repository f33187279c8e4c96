import { formatInstant, formatLocal, parseInstant, shiftInstant } from "../../expr/time.ts";
import { USER } from "../../expr/tree.ts";
import type { Type } from "../../expr/type.ts";
import { isList, type Value } from "../../expr/value.ts";
import { valueText } from "../../expr/value-types.ts";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../expr/zone.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import {
  type Actor,
  isCopy,
  isParts,
  type RecordRef,
  type ScenarioPerson,
  type ScenarioStep,
  type ScenarioValues,
} from "../../model/scenario.ts";
import { examplesBegin } from "../examples/example-runner.ts";
import { personName, recordName } from "./names.ts";
import type { Failure } from "./shrink.ts";
import { partReceivers, type Receivers, receiversOf, typeIn } from "./values.ts";

/** The pieces of a scenario in the language of examples, which its story and its Markdown share. */
export class Wording {
  readonly #model: Model;
  readonly #failure: Failure;

  constructor(model: Model, failure: Failure) {
    this.#model = model;
    this.#failure = failure;
  }

  isPerson({ entity, id }: RecordRef): boolean {
    return entity === USER && id <= this.#failure.people.length;
  }

  record(record: RecordRef): string {
    return this.isPerson(record) ? personName(this.#model, record.id) : recordName(this.#model, record);
  }

  actor(actor: Actor): string {
    if (actor.kind === "holder") return `holder of ${this.record(actor.link)}.${actor.link.field}`;
    return actor.kind === "person" ? personName(this.#model, actor.id) : "anyone";
  }

  valuesOf(step: ScenarioStep): string {
    return "values" in step ? this.#values(receiversOf(this.#model, step), step.values) : "";
  }

  valuesOfPerson({ values = {} }: ScenarioPerson): string {
    return this.#values(entityNamed(this.#model, USER).fields, values);
  }

  /** How long the wait at this position takes. */
  wait(position: number): string {
    const ends = this.#failure.played
      .slice(0, position + 1)
      .flatMap(({ step }) => (step.kind === "wait" ? step.until : []));
    const start = ends.at(-2) ?? examplesBegin(this.#model);
    const end = ends.at(-1) ?? start;
    const days = Math.round((end - start) / DAY_MS);
    if (days > 0 && shiftInstant(start, { months: 0, days, minutes: 0 }, this.#model.options.timeZone) === end)
      return counted(days, "day");
    if (end - start > DAY_MS) return `until ${this.#instant(end)}`;
    const inHours = end > start && (end - start) % HOUR_MS === 0;
    return inHours ? counted((end - start) / HOUR_MS, "hour") : counted((end - start) / MINUTE_MS, "minute");
  }

  #values(receivers: Receivers, values: ScenarioValues): string {
    const entries = Object.entries(values).map(([name, value]) => {
      const path = name.split(".").map((step) => (PLAIN_STEP.test(step) ? step : quoted(step)));
      const lead = `${path.join(".")} = `;
      if (isCopy(value)) return `${lead}${this.record(value.copy)}.${value.copy.field}`;
      if (!isParts(value)) return lead + this.#value(typeIn(receivers, name), value);
      const inner = partReceivers(this.#model, receivers, name);
      return `${lead}[${value.parts.map((part) => `(${this.#values(inner, part)})`).join(", ")}]`;
    });
    return entries.join("; ");
  }

  #value(type: Type, value: Value): string {
    if (value === null) return "empty";
    if (type.kind === "list" && isList(value))
      return `(${value.map((item) => this.#value(type.item, item)).join(", ")})`;
    if (type.kind === "record") return this.record({ entity: type.entity, id: Number(value) });
    if (type.kind === "datetime") return this.#instant(Number(value));
    if (type.kind === "elapsed") return counted(Number(value), "minute");
    const text = valueText(type, value, this.#model.options.timeZone);
    const isBare = type.kind === "choice" ? this.#isFreeWord(text) : type.kind !== "text" && type.kind !== "file";
    return isBare ? text : quoted(text);
  }

  #isFreeWord(text: string): boolean {
    return /^\p{Lu}[\p{L}\d]*$/u.test(text) && !this.#model.entities.has(text) && !this.#model.constants.has(text);
  }

  /** By the wall clock, unless that shows it twice or leaves out its seconds. */
  #instant(instant: number): string {
    const { timeZone } = this.#model.options;
    const local = formatLocal(instant, timeZone).replace(" ", "T");
    return parseInstant(local, timeZone) === instant ? local : formatInstant(instant);
  }
}

const PLAIN_STEP = /^(?:[\p{ID_Start}_]\p{ID_Continue}*|\d+)$/u;

const quoted = (text: string): string => `"${text.replace(/["\\{}|]/g, "\\$&")}"`;

const counted = (count: number, unit: string): string => `${count} ${unit}${count === 1 ? "" : "s"}`;

/** The `Where` of the `be` row on this line, as it is written. */
export const forbiddenCondition = ({ invariants }: Model, line: number): string =>
  invariants.find((invariant) => invariant.line === line)?.text ?? "";
