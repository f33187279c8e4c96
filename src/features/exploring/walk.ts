import { USER } from "../../expr/tree.ts";
import type { Entity } from "../../model/entity.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import { keyOf, type RecordRef } from "../../model/scenario.ts";
import { rowsOf } from "../../plan/transitions.ts";
import { note, novelty } from "./experience.ts";
import { slotOf, slotsThatMatter } from "./hints.ts";
import { generalMoves, isOffered, type Move, movesOn, nameOf, outcomeMoves, prerequisitesOf } from "./moves.ts";
import { persevere } from "./persevere.ts";
import type { Session } from "./session.ts";
import { RARE, type Situation, situationOf, testsOf } from "./situations.ts";

/** Hears of a situation that the exploration has not met before. */
type OnDiscovery = (record: RecordRef, situation: Situation) => void;

interface Option {
  readonly move: Move;
  /** Of its scores: among relatives in these states, and after this last move. */
  readonly keys: readonly string[];
  readonly weight: number;
}

/** It takes the record out of the game, whether or not that is where a promise breaks. */
const isEnding = (move: Move): boolean =>
  move.kind === "act" &&
  rowsOf(move.entity, move.action).every(({ to }) =>
    move.entity.states.some(({ name, final }) => final && name === to),
  );

const WEIGHTS: Readonly<Record<Move["kind"], number>> = {
  create: 1,
  update: 1.5,
  delete: 0.25,
  act: 3,
  timer: 1,
  wait: 0.15,
  reply: 3,
  fail: 1.5,
  receive: 3,
};

/** The least weight of a move that changes what a `be` row of the focus reads. */
const AIMED = 1.5;

/** Without a focus, the move is one that needs no record, and so mostly makes a new one. */
const WITHOUT_FOCUS = 0.2;

/** By the distance from the focus. */
const CLOSENESS = [1, 0.4, 0.1];

const OPEN_CALLS = "SELECT DISTINCT name, entity, record_id FROM _calls WHERE status = 'waiting' ORDER BY 1, 2, 3";

const hasFieldThatMatters = (model: Model, entity: Entity): boolean =>
  [...entity.fields.keys()].some(
    (name) => slotsThatMatter(model).has(slotOf(entity.name, name)) && isOffered(entity, "update", name),
  );

function aimed(weight: number, move: Move, situation: Situation | undefined): number {
  if (situation === undefined || !("entity" in move)) return weight;
  const kind = `${move.kind} ${move.entity.name}`;
  // What is locked in most states but not in this one is a common fault, and costs little to try.
  if (move.record && situation.wanted.includes(kind)) return Math.max(weight, AIMED);
  return situation.harmful.includes(kind) ? weight / situation.promise : weight;
}

/**
 * Takes random moves. It stays with one record and its relatives for a while, since the faults that are hard to find
 * take many steps on the same record, and it favours what has seldom been done in that record's situation.
 */
export class Walk {
  readonly #onDiscovery: OnDiscovery;
  readonly #session: Session;
  readonly #zeal: ReadonlyMap<string, number>;
  readonly #lastMoves = new Map<string, string>();
  readonly #situations = new Map<string, Situation>();
  #focus: RecordRef | undefined;
  #noticed = 0;

  constructor(session: Session, onDiscovery: OnDiscovery) {
    this.#onDiscovery = onDiscovery;
    this.#session = session;
    const occasional = ["delete", "wait", "timer", "update"];
    this.#zeal = new Map(occasional.map((kind) => [kind, session.random.pick([0.1, 1, 1, 2]) ?? 1]));
  }

  focusOn(record: RecordRef | undefined): void {
    this.#focus = record;
  }

  async step(): Promise<void> {
    const session = this.#session;
    const { random, experience } = session;
    await this.notice();
    const focus = this.#focus && session.exists(this.#focus) ? this.#focus : this.#chooseFocus();
    const option = random.weighted(await this.#options(focus), ({ weight }) => weight);
    if (option === undefined) return;
    const stateKey = this.#stateKey(option.move);
    const worked = await persevere(session, option.move, focus, this.#promise(focus) >= RARE);
    for (const key of [...option.keys, stateKey]) note(experience.score(key), worked);
    if (worked && focus) this.#lastMoves.set(keyOf(focus), nameOf(option.move));

    const created = worked ? session.played.at(-1)?.happenings.filter(({ kind }) => kind === "created") : [];
    await this.notice();
    const next = random.weighted([focus, ...(created?.slice(0, 3) ?? [])], (record) => this.#promise(record));
    const isOver = next !== undefined && this.#situations.get(keyOf(next))?.isOver;
    const leaves = random.chance(isOver ? 0.4 : (worked ? 0.08 : 0.15) / Math.sqrt(this.#promise(next)));
    this.#focus = next && !leaves ? { entity: next.entity, id: next.id } : undefined;
  }

  /** Looks at the records that have changed since it was last called, and at those that they point to. */
  async notice(): Promise<void> {
    const session = this.#session;
    const changed = session.played.slice(this.#noticed).flatMap(({ happenings }) => happenings.slice(0, 10));
    this.#noticed = session.played.length;
    const related = changed.flatMap((record) => [record, ...session.graph.targetsOf(record)]);
    for (const [key, record] of new Map(related.map((one) => [keyOf(one), one]))) {
      if (!session.exists(record)) continue;
      const situation = await situationOf(session, record);
      this.#situations.set(key, situation);
      const score = session.experience.score(situation.name);
      if (score.tried++ === 0) this.#onDiscovery({ entity: record.entity, id: record.id }, situation);
    }
  }

  #situation(record: RecordRef): string {
    return this.#situations.get(keyOf(record))?.name ?? record.entity;
  }

  #promise(record: RecordRef | undefined): number {
    return (record && this.#situations.get(keyOf(record))?.promise) ?? 1;
  }

  /** Each situation gets its share, however many records are in it. */
  #chooseFocus(): RecordRef | undefined {
    const session = this.#session;
    const { model, random, experience } = session;
    const records = session.everyRecord();
    const crowds = new Map<string, number>();
    for (const record of records) crowds.set(this.#situation(record), (crowds.get(this.#situation(record)) ?? 0) + 1);
    return random.weighted([undefined, ...records], (record) => {
      if (record === undefined) return WITHOUT_FOCUS;
      const entity = entityNamed(model, record.entity);
      const situation = this.#situation(record);
      const interest =
        (entity.states.length > 0 ? 5 : entity.transitions.length > 0 ? 2 : 0.7) *
        (testsOf(model)(entity).length > 0 ? 2 : 1);
      const isOver = this.#situations.get(keyOf(record))?.isOver;
      const attention = experience.score(`focus ${situation}`).tried;
      return (
        (interest * this.#promise(record) * (isOver ? 0.15 : 1)) /
        (crowds.get(situation) ?? 1) /
        Math.sqrt(attention + 5)
      );
    });
  }

  async #options(focus: RecordRef | undefined): Promise<Option[]> {
    const session = this.#session;
    const { model, graph, experience, player } = session;
    const context = focus ? `${this.#situation(focus)} ${this.#lastMoves.get(keyOf(focus)) ?? ""}` : "";
    if (focus) experience.score(`focus ${this.#situation(focus)}`).tried++;
    const relatives = graph.relativesOf(focus ? [focus] : []).filter(({ distance }) => distance < CLOSENESS.length);
    const open = (await player.runner.app.database.query(OPEN_CALLS)).flatMap(([name, entity, id]) =>
      outcomeMoves(
        model.calls.get(String(name)),
        entity === null ? undefined : { entity: String(entity), id: Number(id) },
      ),
    );

    const local = relatives.flatMap(({ entity, id, distance }) => {
      const record = { entity, id };
      const outcomes = open.filter((move) => move.record && keyOf(move.record) === keyOf(record));
      const closeness = (CLOSENESS[distance] ?? 0) * (entity === USER && distance > 0 ? 0.4 : 1);
      const moves = [...movesOn(model, record, session.stateOf(record)), ...outcomes];
      return moves.map((move) => ({ move, closeness, name: `${nameOf(move)} ${distance} ${session.stateOf(record)}` }));
    });
    const general = [...generalMoves(model), ...open.filter(({ record }) => record === undefined)].map((move) => ({
      move,
      closeness: 0.25,
      name: nameOf(move),
    }));
    const all = [...local, ...general].filter(({ move }) => this.#hasPrerequisites(move));
    const alike = new Map<string, number>();
    for (const { name } of all) alike.set(name, (alike.get(name) ?? 0) + 1);
    const states = relatives.flatMap((one) => (one.distance === 1 ? (session.stateOf(one) ?? []) : []));
    const here = focus ? `${this.#situation(focus)} ${[...new Set(states)].sort()}` : "";
    const situation = focus && this.#situations.get(keyOf(focus));
    return all.map(({ move, closeness, name }) => {
      const keys = move.record ? [`${here}: ${name}`, `${context}: ${name}`] : [name, name];
      const [first = 0, second = 0] = keys.map((key) => novelty(experience.score(key)));
      const habit = WEIGHTS[move.kind] * (this.#zeal.get(move.kind) ?? 1) * this.#need(move);
      const weight = aimed(habit * closeness, move, situation) * first * second;
      return { move, keys: [...new Set(keys)], weight: (weight * this.#hope(move)) / (alike.get(name) ?? 1) };
    });
  }

  /** Low for a move that is nearly always refused on a record in this state. */
  #hope(move: Move): number {
    const { tried, worked } = this.#session.experience.score(this.#stateKey(move));
    return Math.min(1, Math.max(0.1, (4 * (worked + 1)) / (tried + 1)));
  }

  #stateKey(move: Move): string {
    return `${nameOf(move)} in ${move.record && this.#session.stateOf(move.record)}`;
  }

  #hasPrerequisites(move: Move): boolean {
    return (
      move.kind !== "create" ||
      prerequisitesOf(move.entity).every((name) => this.#session.player.records.get(name)?.size)
    );
  }

  /** A few records of each kind are soon needed. Many that only others point to spread the steps too thinly. */
  #need(move: Move): number {
    if (isEnding(move)) return 0.4;
    if (move.kind === "update") return hasFieldThatMatters(this.#session.model, move.entity) ? 1 : 0.1;
    if (move.kind !== "create") return 1;
    const count = this.#session.player.records.get(move.entity.name)?.size ?? 0;
    if (count === 0) return 6;
    return move.entity.transitions.length > 0 ? 1 : 1 / Math.sqrt(count);
  }
}
