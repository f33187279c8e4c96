import { APPLICATION } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { USER } from "../../expr/tree.ts";
import { entityOf } from "../../expr/type.ts";
import { idsOf } from "../../expr/value.ts";
import { entityNamed } from "../../model/lookup.ts";
import { keyOf, type RecordRef } from "../../model/scenario.ts";
import { referenceFields } from "../../plan/references.ts";
import type { Happening, ScenarioPlayer } from "../scenarios/player.ts";

export interface Relative extends RecordRef {
  /** The number of references between the two. */
  readonly distance: number;
}

const MOST_RELATIVES = 40;

/** Which records point to which, so that the steps of an exploration can stay with what belongs together. */
export class RecordGraph {
  readonly #player: ScenarioPlayer;
  readonly #targets = new Map<string, RecordRef[]>();
  readonly #sources = new Map<string, Map<string, RecordRef>>();

  constructor(player: ScenarioPlayer) {
    this.#player = player;
  }

  async notice(happenings: readonly Happening[]): Promise<void> {
    const { model, runner } = this.#player;
    const workspace = new Workspace(contextFor(runner.app, APPLICATION));
    for (const { entity, id, kind } of happenings) {
      const key = keyOf({ entity, id });
      for (const target of this.#targets.get(key) ?? []) this.#sources.get(keyOf(target))?.delete(key);
      const targets: RecordRef[] = [];
      for (const { name, type } of kind === "deleted" ? [] : referenceFields(entityNamed(model, entity))) {
        for (const target of idsOf(await workspace.field(entity, id, name)))
          targets.push({ entity: entityOf(type) ?? "", id: target });
      }
      this.#targets.set(key, targets);
      for (const target of targets.map(keyOf))
        this.#sources.set(target, (this.#sources.get(target) ?? new Map<string, RecordRef>()).set(key, { entity, id }));
    }
  }

  targetsOf(record: RecordRef): readonly RecordRef[] {
    return this.#targets.get(keyOf(record)) ?? [];
  }

  sourcesOf(record: RecordRef): RecordRef[] {
    return [...(this.#sources.get(keyOf(record))?.values() ?? [])];
  }

  /** The nearest first, from these themselves. Nearly all records meet at a user, so no way leads through one. */
  relativesOf(records: readonly RecordRef[]): Relative[] {
    const found = new Map(records.map(({ entity, id }) => [keyOf({ entity, id }), { entity, id, distance: 0 }]));
    for (const record of found.values()) {
      if (found.size >= MOST_RELATIVES) break;
      const sources = record.entity === USER ? [] : this.sourcesOf(record).reverse();
      for (const next of [...this.targetsOf(record), ...sources.slice(0, MOST_RELATIVES / 2)])
        if (!found.has(keyOf(next))) found.set(keyOf(next), { ...next, distance: record.distance + 1 });
    }
    return [...found.values()];
  }
}
