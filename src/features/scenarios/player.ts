import type { Observer, RecordChange } from "../../engine/context/application.ts";
import type { Caller } from "../../engine/context/caller.ts";
import type { Database } from "../../engine/context/ports.ts";
import { type Fault, Refused } from "../../engine/context/refusal.ts";
import { USER } from "../../expr/tree.ts";
import { idsOf } from "../../expr/value.ts";
import { MINUTE_MS } from "../../expr/zone.ts";
import { linksOf } from "../../model/links.ts";
import type { Model } from "../../model/model.ts";
import {
  type Actor,
  type Breach,
  keyOf,
  type RecordRef,
  type ScenarioPerson,
  type ScenarioStep,
  type TimerRef,
} from "../../model/scenario.ts";
import { everyRecord } from "../../plan/finders.ts";
import { ExampleRunner, examplesBegin, type RunnerParts } from "../examples/example-runner.ts";
import { playStep, StepImpossible, waitUntil } from "../examples/steps.ts";
import { waitingTimers } from "../timers/fire.ts";
import { forbiddenNow, forbiddenRequest, forbiddenToRead, readQueries } from "./breaches.ts";
import { exampleActor, examplePerson, exampleStep, type TimedStep } from "./example-steps.ts";

export interface ScenarioParts extends Omit<RunnerParts, "database"> {
  /** An empty one, of which `close` leaves nothing. */
  readonly openDatabase: () => Promise<Database>;
  /** Whether to check the `Never` row on this line. By default, all are checked. */
  readonly watches?: (line: number) => boolean;
}

export interface Happening extends RecordRef {
  readonly kind: "created" | "updated" | "deleted";
  /** The state that the record has entered, if any. */
  readonly state?: string;
}

export interface PlayedStep {
  /** A wait ends at the first timer that breaks a promise. */
  readonly step: TimedStep;
  /** The record that it created or was about. */
  readonly subject?: RecordRef;
  readonly happenings: readonly Happening[];
  readonly breaches: readonly Breach[];
  /** A later timer of the same moment has put the records that break a `be` row right again. */
  readonly mended: boolean;
  /** The effects of a timer or of a call's outcome were refused. */
  readonly parked: boolean;
}

/** The step changed nothing. Without faults, there was no such call or timer. */
export interface RefusedStep {
  readonly faults: readonly Fault[];
}

/** Timers keep setting each other off, so the scenario cannot go on. */
export class EndlessTimers extends Error {}

const MOST_TIMERS_SEARCHED = 1_000;
/** Each link takes a query for each promise, so only those of the latest records are tried as readers. */
const MOST_LINKS_TRIED = 2;

/** Plays the steps of one scenario, and checks the promises after each commit. */
export class ScenarioPlayer {
  readonly model: Model;
  readonly runner: ExampleRunner;
  readonly people: readonly ScenarioPerson[];
  /** By entity, the records that exist, with their states. */
  readonly records = new Map<string, Map<number, string | undefined>>();
  /** What is broken before any step, by `once` rows or by the accounts themselves. */
  breachesAtStart: readonly Breach[] = [];
  /** For each reader, after each commit. */
  readonly readQueries: number;
  readonly #watched: Pick<Model, "promises" | "invariants">;
  readonly #notes: Notes;
  readonly #callers = new Map<number, Caller>();

  private constructor(parts: ScenarioParts, runner: ExampleRunner, people: readonly ScenarioPerson[], notes: Notes) {
    this.model = parts.model;
    this.runner = runner;
    this.people = people;
    this.#watched = watchedIn(parts);
    this.readQueries = readQueries(this.#watched.promises);
    this.#notes = notes;
  }

  /** Gives nothing if the accounts are refused. */
  static async open(parts: ScenarioParts, people: readonly ScenarioPerson[]): Promise<ScenarioPlayer | undefined> {
    const { model, openDatabase, watches: _, ...rest } = parts;
    const notes: Notes = { commits: [], requests: [] };
    const database = await openDatabase();
    try {
      const observer = noting(parts, notes);
      const runner = await ExampleRunner.open({ ...rest, model, database, observer }, examplesBegin(model));
      await runner.addPeople(people.map((person, index) => examplePerson(model, person, index + 1)));
      const player = new ScenarioPlayer(parts, runner, people, notes);
      await player.#takeStock();
      return player;
    } catch (error) {
      await database.close();
      if (error instanceof Refused) return undefined;
      throw error;
    }
  }

  close(): Promise<void> {
    return this.runner.app.database.close();
  }

  /** Nothing for a person whose account has been closed. */
  async callerFor(actor: Actor): Promise<Caller | undefined> {
    const known = actor.kind === "person" ? this.#callers.get(actor.id) : undefined;
    if (known) return known;
    try {
      const caller = await this.runner.callerFor({ as: exampleActor(this.model, actor) });
      if (actor.kind === "person") this.#callers.set(actor.id, caller);
      return caller;
    } catch (error) {
      if (error instanceof Refused) return undefined;
      throw error;
    }
  }

  /** Throws `EndlessTimers`. */
  async play(step: ScenarioStep): Promise<PlayedStep | RefusedStep> {
    if (step.kind === "wait") return this.#wait(step.until);
    this.#notes.requests = [];
    try {
      const { faults, record, parked } = await playStep(this.runner, exampleStep(this.model, step));
      if (faults.length > 0) return { faults };
      const happenings = await this.#happenings();
      const breaches = [...this.#notes.requests, ...(happenings.length > 0 ? await this.#breaches() : [])];
      const entity = subjectEntity(this.model, step);
      const subject = entity === undefined || record === undefined ? undefined : { entity, id: record };
      return { step, subject, happenings, breaches, mended: false, parked: parked.length > 0 };
    } catch (error) {
      if (error instanceof StepImpossible) return { faults: [] };
      throw error;
    }
  }

  async #wait(until: number | TimerRef): Promise<PlayedStep | RefusedStep> {
    const { runner } = this;
    const moment = typeof until === "number" ? until : await this.dueAt(until);
    if (moment === undefined) return { faults: [] };
    const happenings: Happening[] = [];
    const parked: Fault[] = [];
    let breaches: Breach[] = [];
    const afterTimer = async (): Promise<number | undefined> => {
      const latest = await this.#happenings();
      happenings.push(...latest);
      if (latest.length === 0 || breaches.length > 0) return undefined;
      breaches = await this.#breaches();
      return breaches.length > 0 ? wholeMinute(runner.clock.now()) : undefined;
    };
    try {
      await waitUntil(runner, wholeMinute(Math.max(moment, runner.clock.now())), parked, afterTimer);
    } catch (error) {
      throw error instanceof StepImpossible ? new EndlessTimers(error.message) : error;
    }
    const lasting = breaches.length > 0 ? await this.#breaches() : [];
    const mended = breaches.some(({ line }) => !lasting.some((breach) => breach.line === line));
    return {
      step: { kind: "wait", until: runner.clock.now() },
      happenings,
      breaches: mended ? breaches : lasting,
      mended,
      parked: parked.length > 0,
    };
  }

  async dueAt({ key, record }: TimerRef): Promise<number | undefined> {
    const waiting = await waitingTimers(this.runner.app, MOST_TIMERS_SEARCHED);
    return waiting.find(
      (timer) =>
        (key === undefined || timer.key === key) &&
        (record === undefined || keyOf(record) === keyOf({ entity: timer.entity, id: timer.recordId })),
    )?.dueAt;
  }

  async #takeStock(): Promise<void> {
    this.#notes.commits = [];
    for (const entity of this.model.entities.values()) {
      const records = new Map<number, string | undefined>();
      for (const id of idsOf(await this.runner.value(everyRecord(entity))))
        records.set(id, await this.#stateOf({ entity: entity.name, id }));
      this.records.set(entity.name, records);
    }
    this.breachesAtStart = await this.#breaches();
  }

  async #stateOf({ entity, id }: RecordRef): Promise<string | undefined> {
    if (!this.model.entities.get(entity)?.states.length) return undefined;
    return String(await this.runner.field(entity, id, "state"));
  }

  /** What has been committed since it was last asked. */
  async #happenings(): Promise<Happening[]> {
    const happenings: Happening[] = [];
    for (const { entity, id, kind, fields } of this.#notes.commits.splice(0)) {
      const records = this.records.get(entity);
      if (records === undefined) continue;
      const hasMoved = kind === "created" || fields.includes("state");
      const state = hasMoved ? await this.#stateOf({ entity, id }) : undefined;
      if (hasMoved) records.set(id, state);
      if (kind === "deleted") records.delete(id);
      if (entity === USER) this.#callers.delete(id);
      happenings.push({ entity, id, kind, state });
    }
    return happenings;
  }

  async #breaches(): Promise<Breach[]> {
    const { invariants, promises } = this.#watched;
    const breaches = await forbiddenNow(this.runner, invariants);
    for (const reader of this.readQueries > 0 ? this.#readers() : []) {
      const unbroken = promises.filter(({ line }) => !breaches.some((breach) => breach.line === line));
      const caller = await this.callerFor(reader);
      if (caller) breaches.push(...(await forbiddenToRead(this.runner, unbroken, reader, caller)));
    }
    return breaches;
  }

  #readers(): Actor[] {
    const holders = [...this.model.entities.values()].flatMap((entity) =>
      linksOf(entity).flatMap(({ name: field }) =>
        [...(this.records.get(entity.name)?.keys() ?? [])]
          .slice(-MOST_LINKS_TRIED)
          .map((id): Actor => ({ kind: "holder", link: { entity: entity.name, id, field } })),
      ),
    );
    return [
      { kind: "anyone" },
      ...this.people.map((_, index): Actor => ({ kind: "person", id: index + 1 })),
      ...holders,
    ];
  }
}

interface Notes {
  commits: RecordChange[];
  /** What the running request breaks if it commits. */
  requests: Breach[];
}

const watchedIn = ({ model, watches = () => true }: ScenarioParts): Pick<Model, "promises" | "invariants"> => ({
  promises: model.promises.filter(({ line }) => watches(line)),
  invariants: model.invariants.filter(({ line }) => watches(line)),
});

function noting(parts: ScenarioParts, notes: Notes): Observer {
  const { promises } = watchedIn(parts);
  return {
    exercised: (part) => parts.observer?.exercised(part),
    branched: (effect, holds) => parts.observer?.branched(effect, holds),
    async requested(request) {
      notes.requests.push(...(await forbiddenRequest(promises, request)));
    },
    committed(changes) {
      for (const change of changes) notes.commits.push(change);
    },
  };
}

function subjectEntity(model: Model, step: Exclude<ScenarioStep, { kind: "wait" }>): string | undefined {
  if ("call" in step) return model.calls.get(step.call)?.entity;
  return step.kind === "create" ? step.entity : step.record?.entity;
}

/** An example cannot wait for less than a minute. */
const wholeMinute = (instant: number): number => Math.ceil(instant / MINUTE_MS) * MINUTE_MS;
