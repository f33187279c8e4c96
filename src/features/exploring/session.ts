import type { Fault } from "../../engine/context/refusal.ts";
import type { Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import type { Model } from "../../model/model.ts";
import { type FieldRef, keyOf, type RecordRef, type ScenarioStep } from "../../model/scenario.ts";
import { unlessRefused } from "../scenarios/breaches.ts";
import type { PlayedStep, ScenarioPlayer } from "../scenarios/player.ts";
import type { Experience } from "./experience.ts";
import type { Source } from "./filling.ts";
import type { Random } from "./random.ts";
import { RecordGraph } from "./record-graph.ts";

/** What all the databases of an exploration share. */
export interface Expedition {
  readonly model: Model;
  readonly random: Random;
  readonly experience: Experience;
  /** Hears of each step that has been tried, and gets those that went through. */
  tried(played: PlayedStep | undefined, session: Session): void;
}

/** One database of an exploration, with the steps that have gone through on it. */
export class Session implements Source {
  readonly model: Model;
  readonly random: Random;
  readonly experience: Experience;
  readonly player: ScenarioPlayer;
  readonly graph: RecordGraph;
  readonly played: PlayedStep[] = [];
  // Each session has other habits. A fault that needs many steps of a few kinds is then met sooner than by one mix.
  readonly fullness: number;
  readonly changesAccounts: boolean;
  readonly #expedition: Expedition;
  #made = 0;

  private constructor(expedition: Expedition, player: ScenarioPlayer) {
    this.model = expedition.model;
    this.random = expedition.random;
    this.experience = expedition.experience;
    this.player = player;
    this.graph = new RecordGraph(player);
    this.fullness = this.random.pick([0.1, 0.25, 0.5, 0.8]) ?? 0;
    this.changesAccounts = this.random.chance(0.15);
    this.#expedition = expedition;
  }

  static async on(expedition: Expedition, player: ScenarioPlayer): Promise<Session> {
    const session = new Session(expedition, player);
    await session.graph.notice(session.everyRecord().map((record) => ({ ...record, kind: "created" })));
    return session;
  }

  get now(): number {
    return this.player.runner.clock.now();
  }

  get isBroken(): boolean {
    return (this.played.at(-1)?.breaches ?? this.player.breachesAtStart).length > 0;
  }

  /** Gives nothing if the step went through. */
  async play(step: ScenarioStep): Promise<readonly Fault[] | undefined> {
    if (this.isBroken) return [];
    const result = await this.player.play(step);
    if ("faults" in result) {
      this.#expedition.tried(undefined, this);
      return result.faults;
    }
    this.played.push(result);
    await this.graph.notice(result.happenings);
    this.#expedition.tried(result, this);
    return undefined;
  }

  everyRecord(): RecordRef[] {
    return [...this.player.records].flatMap(([entity, ids]) => [...ids.keys()].map((id) => ({ entity, id })));
  }

  exists({ entity, id }: RecordRef): boolean {
    return this.player.records.get(entity)?.has(id) === true;
  }

  stateOf({ entity, id }: RecordRef): string | undefined {
    return this.player.records.get(entity)?.get(id);
  }

  /** Earlier sessions' steps may be played again in this one, so the count starts from the number of steps. */
  fresh(): number {
    this.#made = Math.max(this.#made + 1, this.played.length * 3);
    return this.#made;
  }

  all(entity: string): number[] {
    return [...(this.player.records.get(entity)?.keys() ?? [])];
  }

  read({ entity, id, field }: FieldRef): Promise<Value> {
    return unlessRefused(this.player.runner.field(entity, id, field));
  }

  nearest(entity: string, to: readonly RecordRef[]): RecordRef | undefined {
    const distances = new Map(this.graph.relativesOf(to).map((relative) => [keyOf(relative), relative.distance]));
    const id = this.random.weighted(this.all(entity), (id) => 0.25 ** (distances.get(keyOf({ entity, id })) ?? 4));
    return id === undefined ? undefined : { entity, id };
  }

  partsOf(record: RecordRef, part: Entity): RecordRef[] {
    return this.graph.sourcesOf(record).filter(({ entity }) => entity === part.name);
  }
}
