import type { FunctionFailed } from "../../expr/invocation.ts";
import type { World } from "../../expr/world.ts";
import type { Rule } from "../../model/entity.ts";
import { type Language, languageTagged } from "../../model/language.ts";
import type { Model } from "../../model/model.ts";
import type { Grant } from "../../model/permissions.ts";
import { modelIn } from "../../model/relabelling.ts";
import type { Effect, Transition } from "../../model/workflow.ts";
import type { Clock, Connection, Database, Log, Requester } from "./ports.ts";
import type { Printer } from "./printer.ts";

/** A specification joined to its data. It holds no state of its own, so any number of instances can share a database. */
export interface Application {
  readonly model: Model;
  readonly database: Database;
  readonly clock: Clock;
  readonly log: Log;
  /** The values of `env` and `secret` constants. */
  readonly settings: ReadonlyMap<string, string>;
  readonly accountStore: AccountStore;
  /** A random key that the database keeps, for sealing cursors and links. */
  readonly sealingKey: Uint8Array;
  /** How often the database had changed its specification when it was opened. After one more, the instance is stale. */
  readonly generation: number;
  /** No stored records break a `no_overlap`, as some may that are older than their rule. Checks are then quicker. */
  readonly overlapsRuledOut?: boolean;
  /** Derived fields are worked out from their formulas, and their kept columns neither read nor written. */
  readonly ignoresKept?: boolean;
  /** The entity that is being imported in bulk. Its records may point to others of it that are yet to come. */
  readonly importing?: string;
  /** A change that reaches very many kept values throws `ReachesFar`. */
  readonly refreshesFew?: boolean;
  /** Set while a request is answered. Absent for commands and for work in the background. */
  readonly requester?: Requester;
  /** Where people reach the server. Set with `requester`. */
  readonly origin?: string;
  /** The tag of the language that the request asks for, if it asks for one that is offered. Set with `requester`. */
  readonly language?: string;
  /** Absent for commands that make no documents. */
  readonly printer?: Printer;
  readonly observer?: Observer;
}

/** The caller's language, or without one the specification's own. */
export const readersLanguage = ({ model, language }: Pick<Application, "model" | "language">): Language =>
  languageTagged(model.languages, language);

/** The Model with the labels that the caller reads. */
export const readersModel = (app: Application): Model => modelIn(app.model, readersLanguage(app));

/** Hears of each row that is taken, each rule that refuses a write, and each grant that lets a request through. */
export interface Observer {
  exercised(part: Transition | Rule | Grant): void;
  /** An `if` has tested its condition. */
  branched(effect: Effect, holds: boolean): void;
  functionFailed?(failure: FunctionFailed): void;
  /** A caller's write, or one of its nested parts, is about to take effect. It may still be refused. */
  requested?(request: ObservedRequest): Promise<void>;
  committed?(changes: readonly RecordChange[]): void;
}

export interface ObservedRequest {
  /** It has the record as it is before the change, or the new one with its defaults and first state. */
  readonly world: World;
  readonly entity: string;
  readonly id: number;
  /** Also `create`, `update` or `delete`. */
  readonly action: string;
  /** Those that a creation gives, or that anything else changes. */
  readonly fields: readonly string[];
}

export interface RecordChange {
  readonly entity: string;
  readonly id: number;
  readonly kind: "created" | "updated" | "deleted";
  /** Of an updated record: the stored fields that have changed, and `ACTION` if one was taken. */
  readonly fields: readonly string[];
}

interface Reading {
  readonly app: Application;
  readonly connection: Connection;
}

/** What a write needs to know of accounts, and what a change to a `User` does to their sign-ins and links. */
export interface AccountStore {
  find(
    app: Application,
    user: number,
    from?: Connection,
  ): Promise<{ readonly roles: readonly string[]; readonly active: boolean; readonly version: number } | undefined>;
  anyCanSignIn(connection: Connection, users: readonly number[]): Promise<boolean>;
  forget(connection: Connection, user: number): Promise<void>;
  forgetAddress(connection: Connection, address: string): Promise<void>;
  revokeAccess(connection: Connection, user: number): Promise<void>;
  voidLinks(connection: Connection, user: number): Promise<void>;
  /** By user or address, the tag of the language to write in, where one is known. Call them only with several. */
  languagesOf(context: Reading, users: readonly number[]): Promise<Map<number, string>>;
  languageAt(context: Reading, address: string): Promise<string | undefined>;
  /** The subjects of the notifications that the calls with these keys have made, each with its key. */
  notificationTexts(connection: Connection, keys: Iterable<string>): Promise<[string, string][]>;
  /** Gives the users who had one. */
  dropNotifications(connection: Connection, keys: ReadonlySet<string>): Promise<number[]>;
}
