import type { Printer } from "../../engine/context/printer.ts";
import { USER } from "../../expr/tree.ts";
import type { Example } from "../../model/examples.ts";
import { assignableRoles, entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Counterexample, RecordRef, ScenarioPerson } from "../../model/scenario.ts";
import { askableFields } from "../accounts/registration/required-fields.ts";
import { examplesBegin } from "../examples/example-runner.ts";
import { examplesOf } from "../examples/run.ts";
import { counterexampleIn } from "../scenarios/counterexample.ts";
import { EndlessTimers, type PlayedStep, type ScenarioParts, ScenarioPlayer } from "../scenarios/player.ts";
import { scenarioOf } from "../scenarios/replay.ts";
import { shrink } from "../scenarios/shrink.ts";
import { type Trail, trailTo } from "../scenarios/slices.ts";
import { Experience } from "./experience.ts";
import { blankFor, Filling, type Source } from "./filling.ts";
import { Random } from "./random.ts";
import { Reach, type ReachReport } from "./reach.ts";
import { exampleScript, type Script, trailScript } from "./scripts.ts";
import { type Expedition, Session } from "./session.ts";
import { Walk } from "./walk.ts";

export interface ExploreOptions {
  readonly seed?: number;
  /** How many steps to try. One that changes many records counts for more. */
  readonly steps?: number;
  /** Only the promises on these lines are checked, and it ends once all are broken. */
  readonly lines?: readonly number[];
}

export interface Exploration extends ReachReport {
  readonly seed: number;
  readonly tried: number;
  /** Those that went through. */
  readonly taken: number;
  readonly databases: number;
  /** At most one for each promise, in the document's order. */
  readonly counterexamples: readonly Counterexample[];
  /** What kept it from going on with some databases. */
  readonly notes: readonly string[];
}

export const DEFAULT_SEED = 1;
export const DEFAULT_STEPS = 12_000;

const STEPS_PER_DATABASE = 300;
const COST_OF_A_DATABASE = 20;
/** It is put for every person. */
const COST_OF_A_READ_QUERY = 0.6;
const MOST_RECORDS = 300;
const MOST_TRAILS = 200;

/** Rendering takes as long as a hundred steps, and no expression can look into a file. */
const BLANK_PRINTER: Printer = { print: async () => Buffer.from("%PDF-1.7\n"), textOf: async () => "" };

/** Takes random steps as random people on fresh databases, and checks the promises after each commit. */
export const explore = (parts: ScenarioParts, options: ExploreOptions = {}): Promise<Exploration> =>
  new Explorer(parts, options).run();

/** How an earlier database came to something new. */
interface Way {
  readonly trail: Trail;
  /** As for a `Situation`. */
  readonly promise: number;
  uses: number;
}

class Explorer implements Expedition {
  readonly model: Model;
  readonly random: Random;
  readonly experience: Experience;
  readonly #parts: ScenarioParts;
  readonly #options: ExploreOptions & { readonly seed: number; readonly steps: number };
  readonly #reach = new Reach();
  readonly #found = new Map<number, Counterexample>();
  readonly #trails: Way[] = [];
  readonly #notes = new Set<string>();
  readonly #counts = { tried: 0, taken: 0, databases: 0 };
  #examples: Example[] = [];
  #spent = 0;

  constructor(parts: ScenarioParts, { seed = DEFAULT_SEED, steps = DEFAULT_STEPS, lines }: ExploreOptions) {
    this.model = parts.model;
    this.random = new Random(seed);
    this.experience = new Experience(parts.model);
    this.#parts = parts;
    this.#options = { seed, steps, lines };
  }

  async run(): Promise<Exploration> {
    const { seed, steps, lines } = this.#options;
    while (this.#spent < steps && !lines?.every((line) => this.#found.has(line))) await this.#visit();
    if (this.#counts.databases === 0) this.#notes.add("The rules for User refused every account that was tried.");
    const counterexamples = [...this.#found.values()].sort((one, other) => one.breach.line - other.breach.line);
    return { seed, ...this.#counts, counterexamples, ...this.#reach.report(this.model), notes: [...this.#notes] };
  }

  tried(played: PlayedStep | undefined, session: Session): void {
    const { work, isNew } = this.#reach.settle(played !== undefined && !played.parked);
    this.#spent += 1 + Math.max(0, work - 1, (played?.happenings.length ?? 0) - 1) / 3;
    if (played?.happenings.length) this.#spent += session.player.readQueries * COST_OF_A_READ_QUERY;
    this.#counts.tried++;
    if (played) this.#counts.taken++;
    const record = played?.subject ?? played?.happenings[0];
    if (isNew && record) this.#remember(session, record);
  }

  #remember({ player, played }: Session, record: RecordRef, promise = 1): void {
    const last = this.#trails.at(-1);
    const isSameStep = last !== undefined && last.trail.all.at(-1) === played.at(-1);
    if (isSameStep && last.promise >= promise) return;
    if (isSameStep) this.#trails.pop();
    if (this.#trails.length >= MOST_TRAILS) this.#trails.shift();
    this.#trails.push({ trail: trailTo(this.model, { people: player.people, played }, record, 0), promise, uses: 0 });
  }

  /** One database. It starts from nothing, from an example, or from the way to an earlier discovery. */
  async #visit(): Promise<void> {
    const { random, model } = this;
    if (this.#examples.length === 0) this.#examples = random.shuffled(examplesOf(model));
    const example = this.#examples.length > 0 && random.chance(0.45) ? this.#examples.pop() : undefined;
    const way =
      example === undefined && random.chance(0.7)
        ? random.weighted(this.#trails, ({ trail, promise, uses }) => (promise * trail.played.length) / (uses + 1) ** 2)
        : undefined;
    if (way) way.uses++;

    const watches = (line: number): boolean => !this.#found.has(line) && (this.#options.lines?.includes(line) ?? true);
    const parts = { ...this.#parts, watches, printer: BLANK_PRINTER };
    this.#spent += COST_OF_A_DATABASE;
    const player = await this.#open({ ...parts, observer: this.#reach }, way?.trail.people, example !== undefined);
    this.#reach.settle(player !== undefined);
    if (player === undefined) return;
    this.#counts.databases++;
    let session: Session;
    try {
      session = await Session.on(this, player);
      await this.#wander(session, example, way?.trail);
    } finally {
      await player.close();
    }

    const { played } = session;
    for (const breach of played.at(-1)?.breaches ?? player.breachesAtStart) {
      if (!watches(breach.line)) continue;
      const shrunk = await shrink(parts, { people: player.people, played, breach });
      const once = { ...this.#parts, watches: (line: number) => line === breach.line };
      const confirmed = await counterexampleIn(once, scenarioOf(shrunk), { shrinks: false });
      if (confirmed) this.#found.set(breach.line, confirmed);
      else
        this.#notes.add(`The promise on line ${breach.line} broke once, but not when the same steps were taken again.`);
    }
  }

  async #wander(session: Session, example: Example | undefined, trail: Trail | undefined): Promise<void> {
    const { random } = this;
    const walk = new Walk(session, (record, { promise }) => this.#remember(session, record, promise));
    const isOver = (): boolean =>
      session.isBroken || this.#spent >= this.#options.steps || session.everyRecord().length > MOST_RECORDS;
    const follow = async (script: Script, straying: number): Promise<void> => {
      for (const play of script) {
        if (isOver()) return;
        await play();
        await walk.notice();
        walk.focusOn(session.played.at(-1)?.subject);
        while (!isOver() && random.chance(straying)) await walk.step();
      }
    };
    try {
      if (example) {
        const { setUp, steps } = exampleScript(session, example.steps);
        await follow(setUp, 0);
        await follow(steps, random.pick([0, 0.3, 0.6]) ?? 0);
      } else if (trail) await follow(trailScript(session, trail), random.pick([0, 0, 0.15]) ?? 0);
      const end = this.#spent + STEPS_PER_DATABASE / (example || trail ? 3 : 1);
      while (!isOver() && this.#spent < end) {
        // Looking for someone who may take a move costs too, and may lead to no step at all.
        this.#spent += 0.3;
        await walk.step();
      }
    } catch (error) {
      if (!(error instanceof EndlessTimers)) throw error;
      this.#reach.settle(false);
      this.#spent += STEPS_PER_DATABASE * 5;
      this.#notes.add(error.message);
    }
  }

  async #open(
    parts: ScenarioParts,
    known: readonly ScenarioPerson[] | undefined,
    isForExample: boolean,
  ): Promise<ScenarioPlayer | undefined> {
    if (known) return ScenarioPlayer.open(parts, known);
    const { model, random } = this;
    const every = assignableRoles(model);
    // Most rights only grow with roles, so people who have them all get furthest. Shrinking takes the spare ones away.
    const casting = isForExample
      ? [...model.examples.people.map(({ roles }) => roles), every]
      : [every, every, every, ...random.shuffled([[], ...every.map((role) => [role])]).slice(0, random.below(4))];
    const blanks = askableFields(model).map((field) => blankFor(entityNamed(model, USER), field, true));
    const source = this.#sourceForAccounts();
    const fillings = casting.map((roles) => ({ roles, filling: new Filling(source, []) }));
    const people: ScenarioPerson[] = [];
    for (const { roles, filling } of fillings) people.push({ roles, values: await filling.answers("account", blanks) });
    const player = await ScenarioPlayer.open(parts, people);
    for (const { filling } of fillings) filling.learn(player ? [] : [{ code: "RULE_BROKEN" }]);
    return player;
  }

  #sourceForAccounts(): Source {
    const { model, random, experience } = this;
    let made = 0;
    return {
      ...{ model, random, experience, fullness: 1, now: examplesBegin(model) },
      fresh: () => ++made,
      all: () => [],
      read: async () => null,
      nearest: () => undefined,
      partsOf: () => [],
    };
  }
}
