import type { Field } from "../../model/field.ts";
import type { Model } from "../../model/model.ts";
import { type Recipe, recipesFor } from "./recipes.ts";

/** How often something has been tried, and has gone through. */
export interface Score {
  tried: number;
  worked: number;
}

/** What an exploration has learnt so far. It lasts from one database to the next. */
export class Experience {
  readonly #model: Model;
  readonly #scores = new Map<string, Score>();
  readonly #recipes = new Map<string, readonly Recipe[]>();

  constructor(model: Model) {
    this.#model = model;
  }

  score(key: string): Score {
    const score = this.#scores.get(key) ?? { tried: 0, worked: 0 };
    this.#scores.set(key, score);
    return score;
  }

  /** `place` tells apart the slots that share a name, such as two actions' questions. */
  recipes(place: string, slot: string, field: Field): readonly Recipe[] {
    const recipes = this.#recipes.get(place) ?? recipesFor(this.#model, slot, field);
    this.#recipes.set(place, recipes);
    return recipes;
  }
}

export function note(score: Score, worked: boolean): void {
  score.tried++;
  score.worked += Number(worked);
}

/** Favours what goes through, without ever giving up on what has not. */
export const reliability = ({ tried, worked }: Score): number => Math.max(0.01, ((worked + 1) / (tried + 1)) ** 2);

/** Favours what has seldom been done, unless it keeps being refused. */
export const novelty = ({ tried, worked }: Score): number => (worked + 1) / (tried + 1) / Math.sqrt(worked + 1);
