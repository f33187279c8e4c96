import type { Application, Observer } from "../../engine/context/application.ts";
import { APPLICATION, type Caller, holding, SIGNED_OUT, signedIn } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { findLink } from "../../engine/context/links.ts";
import type { Clock, Database, Log } from "../../engine/context/ports.ts";
import type { Printer } from "../../engine/context/printer.ts";
import { refuseAny, refused } from "../../engine/context/refusal.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { apply } from "../../engine/write/perform.ts";
import { transact } from "../../engine/write/transact.ts";
import { evaluate } from "../../expr/evaluate.ts";
import type { InputObject } from "../../expr/json.ts";
import { instantAt } from "../../expr/time.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { itemsOf, type Value } from "../../expr/value.ts";
import { freeVariables } from "../../expr/walk.ts";
import { msg } from "../../messages/message.ts";
import type { Person, Step } from "../../model/examples.ts";
import { entityNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { askableFields, requiredFields } from "../accounts/registration/required-fields.ts";
import { inputFrom } from "./given.ts";

export const examplesBegin = (model: Model): number => instantAt("2027-01-04", 9 * 60, model.options.timeZone);

/** Stands still at `time`, or without one follows the real clock. */
export class ExampleClock implements Clock {
  time: number | undefined;

  constructor(time: number) {
    this.time = time;
  }

  now(): number {
    return this.time ?? Date.now();
  }
}

export interface RunnerParts {
  readonly model: Model;
  readonly database: Database;
  readonly log: Log;
  /** Whichever `env` and `secret` constants happen to be known. */
  readonly settings?: ReadonlyMap<string, string>;
  readonly observer?: Observer;
  readonly printer?: Printer;
  /** Sets up the empty database. */
  readonly openApplication: (
    parts: Pick<Application, "model" | "database" | "log" | "clock" | "observer" | "settings" | "printer">,
  ) => Promise<Application>;
}

/** An exploration asks for the same few expressions after each step. */
const namesIn = memoize((expr: Expr): string[] => [...freeVariables(expr)]);

/** An application on which examples are played, and the names that they have given. */
export class ExampleRunner {
  readonly app: Application;
  readonly clock: ExampleClock;
  readonly names = new Map<string, Value>();
  readonly #entityOfName = new Map<string, string>();

  private constructor(app: Application, clock: ExampleClock) {
    this.app = app;
    this.clock = clock;
  }

  static async open({ openApplication, ...parts }: RunnerParts, time: number): Promise<ExampleRunner> {
    const [clock, settings] = [new ExampleClock(time), withStandIns(parts.model, parts.settings)];
    return new ExampleRunner(await openApplication({ ...parts, clock, settings }), clock);
  }

  give(name: string, entity: string, id: number | null): void {
    this.names.set(name, id);
    this.#entityOfName.set(name, entity);
  }

  nameOf(entity: string, id: Value): string | undefined {
    return [...this.names].find(([name, value]) => value === id && this.#entityOfName.get(name) === entity)?.[0];
  }

  async field(entity: string, id: number, name: string): Promise<Value> {
    return this.#workspace().field(entity, id, name);
  }

  #workspace(): Workspace {
    return new Workspace(contextFor(this.app, APPLICATION));
  }

  /** It sees all data, since it is the author who speaks. `me` is the step's caller, and `this` its record. */
  value(expr: Expr, caller: Caller = APPLICATION, record?: number): Promise<Value> {
    const variables = this.variablesFor(expr).set(THIS, record ?? null);
    return evaluate(expr, new Workspace(contextFor(this.app, caller)), variables);
  }

  /** A name whose creation was refused is empty. */
  variablesFor(expr: Expr): Map<string, Value> {
    return new Map(namesIn(expr).map((name) => [name, this.names.get(name) ?? null]));
  }

  /** Looked up for each step, since an earlier one may have changed the person's roles. */
  async callerFor({ as }: Pick<Step, "as">): Promise<Caller> {
    if (as.kind === "holder") return holding(SIGNED_OUT, await findLink(this.app, String(await this.value(as.link))));
    if (as.kind !== "person") return as.kind === "anyone" ? SIGNED_OUT : APPLICATION;
    const id = Number(this.names.get(as.name));
    const workspace = this.#workspace();
    if ((await workspace.field(USER, id, "active")) !== true)
      throw refused("NOT_SIGNED_IN", msg("example.noAccount", { name: as.name }));
    return signedIn(this.app.model, id, itemsOf(await workspace.field(USER, id, "roles")).map(String));
  }

  /** In one transaction, so that people may name each other in any order, even in required fields. */
  async addPeople(people: readonly Person[]): Promise<void> {
    const entity = entityNamed(this.app.model, USER);
    // The database is new, so the ids are known beforehand.
    for (const [index, { name }] of people.entries()) this.give(name, USER, index + 1);
    const accounts: { id: number; first: InputObject; later: InputObject }[] = [];
    for (const [index, { name, roles, values }] of people.entries()) {
      const waits = ({ value }: Person["values"][number]): boolean =>
        [...freeVariables(value)].some((other) => Number(this.names.get(other)) > index);
      const own = await inputFrom(
        this,
        APPLICATION,
        entity.fields,
        values.filter((given) => !waits(given)),
      );
      const later = await inputFrom(this, APPLICATION, entity.fields, values.filter(waits));
      accounts.push({ id: index + 1, first: { name, email: `${name}@example.com`, roles, ...own }, later });
    }
    // As for any account that is opened.
    const asked = askableFields(this.app.model);
    const mayStayEmpty = requiredFields(this.app.model).flatMap((field) => (asked.includes(field) ? [] : field.name));
    await transact(this.app, APPLICATION, {}, async (tx, conclude) => {
      tx.tolerated = [];
      for (const { id, first } of accounts)
        await apply(tx, { kind: "create", entity, values: first, mayStayEmpty }, id - 1);
      for (const { id, later } of accounts) await apply(tx, { kind: "update", entity, id, values: later }, id - 1);
      refuseAny(tx.tolerated.filter(({ code }) => code !== "REQUIRED"));
      await conclude();
    });
  }
}

/** No call leaves the process here, so a missing constant needs only something that looks the part. */
function withStandIns(model: Model, known: ReadonlyMap<string, string> = new Map()): Map<string, string> {
  const settings = new Map<string, string>();
  for (const { name, value, fallback } of model.constants.values()) {
    if (value.kind !== "setting") continue;
    const standIn = name.endsWith("URL") ? `https://${name.toLowerCase().replaceAll("_", "-")}.example` : name;
    settings.set(name, known.get(name) ?? fallback ?? standIn);
  }
  return settings;
}
