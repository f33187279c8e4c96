import type { Value } from "../expr/value.ts";

/**
 * What some people do, from an empty database. The clock starts as it does in examples.
 * It has no step that the application takes with its own authority, so whatever it reaches, people can.
 */
export interface Scenario {
  /** The first is `User` 1, and so on. Each is given a name and an address. */
  readonly people: readonly ScenarioPerson[];
  readonly steps: readonly ScenarioStep[];
}

export interface ScenarioPerson {
  readonly roles: readonly string[];
  /** Only what is asked for when an account is opened. Any other field takes a step by someone who may set it. */
  readonly values?: ScenarioValues;
}

/** Ids count from 1 for each entity, in the order of creation, whether by a step, an effect or a `once` row. */
export interface RecordRef {
  readonly entity: string;
  readonly id: number;
}

export interface FieldRef extends RecordRef {
  readonly field: string;
}

export type Actor =
  | { readonly kind: "person"; readonly id: number }
  | { readonly kind: "anyone" }
  /** Someone signed out who has that link. */
  | { readonly kind: "holder"; readonly link: FieldRef };

/** By the name of a field, of a question under `Asks`, or of an entry of `Reply` or `Receives`. */
export type ScenarioValues = Readonly<Record<string, ScenarioValue>>;

export type ScenarioValue =
  /** Of the type that receives it. A file is given by its name. */
  | Value
  /** What that field holds at the time, which is how a scenario names a random text. */
  | { readonly copy: FieldRef }
  /** Nested parts, with `id` to change one and `_delete` to delete it. Or the items of a `list of (…)`. */
  | { readonly parts: readonly ScenarioValues[] };

export type ScenarioStep =
  | { readonly kind: "create"; readonly as: Actor; readonly entity: string; readonly values: ScenarioValues }
  | { readonly kind: "update"; readonly as: Actor; readonly record: RecordRef; readonly values: ScenarioValues }
  | { readonly kind: "delete"; readonly as: Actor; readonly record: RecordRef }
  /** Without a record, it is an action of the application. */
  | {
      readonly kind: "act";
      readonly as: Actor;
      readonly action: string;
      readonly record?: RecordRef;
      readonly values: ScenarioValues;
    }
  /** Until an instant, or until a timer is due. All that are due by then fire. */
  | { readonly kind: "wait"; readonly until: number | TimerRef }
  /** `reply` and `fail` end the oldest open call of that name. */
  | { readonly kind: "reply" | "fail" | "receive"; readonly call: string; readonly values: ScenarioValues };

/** The soonest waiting timer with this key, of this record. What is left out may be any. */
export interface TimerRef {
  readonly key?: string;
  readonly record?: RecordRef;
}

/** A promise that a commit has broken. */
export interface Breach {
  /** Of the `Never` row. */
  readonly line: number;
  /** `be`, an operation or an action. */
  readonly never: string;
  readonly record: RecordRef;
  /** For `read`: who can, and which field. */
  readonly reader?: Actor;
  readonly field?: string;
}

/** A scenario that broke a promise on the real engine, with its last step. */
export interface Counterexample {
  readonly scenario: Scenario;
  readonly breach: Breach;
  /** A sentence for the people, a numbered one for each step, and one for what came of it. */
  readonly story: readonly string[];
  /** A whole `## Examples` section that passes, and whose last step shows the forbidden record. */
  readonly markdown: string;
}

export const isCopy = (value: ScenarioValue): value is { readonly copy: FieldRef } =>
  typeof value === "object" && value !== null && "copy" in value;

export const isParts = (value: ScenarioValue): value is { readonly parts: readonly ScenarioValues[] } =>
  typeof value === "object" && value !== null && "parts" in value;

export const keyOf = ({ entity, id }: RecordRef): string => `${entity}#${id}`;
