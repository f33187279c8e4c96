import { setTimeout as sleep } from "node:timers/promises";
import type { Application } from "../../engine/context/application.ts";
import { type Caller, holding, SIGNED_OUT } from "../../engine/context/caller.ts";
import { type Context, contextFor } from "../../engine/context/context.ts";
import { findLink } from "../../engine/context/links.ts";
import { TOPICS, userNotified } from "../../engine/context/topics.ts";
import { yieldIfDue } from "../../engine/scheduling/time-slice.ts";
import { requireCurrentModel } from "../../engine/storage/current-model.ts";
import { parseChanges } from "../../engine/write/changes.ts";
import type { Entity } from "../../model/entity.ts";
import { findSignIns } from "../accounts/sign-in/sign-ins.ts";
import { byField } from "./access-watch.ts";
import { AccessWatches, addHint, type Hinted, type Reader, readerFor, readerOf } from "./access-watches.ts";
import { addChange, type ChangedRecords, visibleChanges } from "./visible-changes.ts";

export interface Subscriber {
  /** The digest of the sign-in. Absent for someone signed out. */
  readonly signIn?: string;
  /** The value of the link that they hold. */
  readonly link?: string;
  changed(entity: Entity, ids: readonly number[]): void;
  /** The user, for whom `notified` is called when their notifications change. */
  readonly user: number | null;
  notified(): void;
  /** What they may read has changed at large: their roles have, or very many records have come or gone. */
  accessChanged(): void;
  /** Nothing more will come: the sign-in or the link is over, or changes were missed. */
  end(): void;
}

/** Changes are gathered for this long, so that a burst of writes costs each subscriber one check. */
const GATHER_MS = 50;

/** With many subscribers it is longer: this many times what the last delivery took, so that writes keep their pace. */
const REST_PER_WORK = 4;
const LONGEST_GATHER_MS = 2_000;

/** Tells subscribers which records have changed, on any instance, among those they may read or just could. */
export class ChangeFeed {
  #app: Application;
  readonly #subscribers = new Set<Subscriber>();
  readonly #access = new AccessWatches({
    changed: (reader, entity, ids) => {
      for (const subscriber of this.#subscribersOf(reader)) subscriber.changed(entity, ids);
    },
    accessChanged: (reader) => {
      for (const subscriber of this.#subscribersOf(reader)) subscriber.accessChanged();
    },
  });
  #stopListening?: () => void;
  #pending: ChangedRecords = new Map();
  #due = false;
  #delivering?: Promise<void>;

  constructor(app: Application) {
    this.#app = app;
  }

  /** Settles once no later change can be missed. */
  subscribe(subscriber: Subscriber, request: Context): Promise<void> {
    this.#subscribers.add(subscriber);
    this.#listenIfNeeded();
    return this.#access.watch(this.#app, request);
  }

  /** Answers whether it was subscribed. */
  unsubscribe(subscriber: Subscriber): boolean {
    if (!this.#subscribers.delete(subscriber)) return false;
    const reader = readerOf(subscriber.user, subscriber.link);
    if (this.#subscribersOf(reader).length === 0) this.#access.forget(reader);
    this.#listenIfNeeded();
    return true;
  }

  /** Keeps the subscribers, and takes changes from this application from now on. */
  follow(app: Application): void {
    this.#stopListening?.();
    this.#stopListening = undefined;
    this.#app = app;
    this.#pending = new Map();
    this.#listenIfNeeded();
    void this.#access.clear();
    this.#deliverSoon();
  }

  /** Looks for what time alone has ended: sign-ins, links and rights. */
  tick(): void {
    this.#access.tick();
    this.#deliverSoon();
  }

  #deliverSoon(): void {
    this.#due = true;
    this.#delivering ??= this.#deliverWhileDue();
  }

  async close(): Promise<void> {
    this.#end([...this.#subscribers]);
    await this.#delivering;
    await this.#access.clear();
  }

  #subscribersOf(reader: Reader): Subscriber[] {
    return [...this.#subscribers].filter(({ user, link }) => readerOf(user, link) === reader);
  }

  #listenIfNeeded(): void {
    if (this.#subscribers.size > 0) {
      this.#stopListening ??= this.#app.database.listen((message) => this.#gather(message));
    } else {
      this.#stopListening?.();
      this.#stopListening = undefined;
    }
  }

  #gather(message: string): void {
    if (message === TOPICS.imported) this.#access.rescan();
    const notified = userNotified(message);
    if (notified !== undefined) for (const one of this.#subscribers) if (one.user === notified) one.notified();
    for (const change of parseChanges(message)) addChange(this.#pending, change);
    if (this.#pending.size > 0) this.#deliverSoon();
  }

  async #deliverWhileDue(): Promise<void> {
    for (let tookMs = 0; this.#due; ) {
      await sleep(Math.min(Math.max(GATHER_MS, REST_PER_WORK * tookMs), LONGEST_GATHER_MS));
      const began = performance.now();
      const [app, changes, subscribers] = [this.#app, this.#pending, [...this.#subscribers]];
      [this.#due, this.#pending] = [false, new Map()];
      try {
        await this.#deliver(app, changes, subscribers);
        tookMs = performance.now() - began;
      } catch (error) {
        // After `follow`, the earlier application's database may well be closed.
        if (app !== this.#app) continue;
        app.log.warn({ err: error }, "Could not deliver live updates");
        this.#end(subscribers);
      }
    }
    this.#delivering = undefined;
  }

  async #deliver(app: Application, changes: ChangedRecords, subscribers: readonly Subscriber[]): Promise<void> {
    await requireCurrentModel(app);
    const audiences = await this.#audiences(app, subscribers);
    for await (const { reader, entity, ids } of visibleChanges(app, audiences, changes)) {
      await requireCurrentModel(app);
      for (const subscriber of reader.audience) if (this.#subscribers.has(subscriber)) subscriber.changed(entity, ids);
      for (const id of ids) addHint(reader.hinted, entity.name, id);
    }
    const changedFields = byField(changes);
    for (const { caller, audience, hinted } of audiences) {
      await yieldIfDue();
      if (app !== this.#app) return;
      if (!audience.some((subscriber) => this.#subscribers.has(subscriber))) continue;
      void this.#access.watch(app, contextFor(app, caller));
      this.#access.notice(readerFor(caller), changedFields, hinted);
    }
  }

  /** The subscribers by user and link, each with the roles they have now. */
  async #audiences(app: Application, subscribers: readonly Subscriber[]): Promise<Audience[]> {
    const signIns = await findSignIns(app, [...new Set(subscribers.flatMap(({ signIn }) => signIn ?? []))]);
    const audiences = new Map<Reader, Audience>();
    for (const subscriber of subscribers) {
      const caller = subscriber.signIn === undefined ? SIGNED_OUT : signIns.get(subscriber.signIn)?.caller;
      const link = subscriber.link === undefined ? undefined : await findLink(app, subscriber.link);
      const hasLostLink = subscriber.link !== link?.value;
      const reader = readerOf(subscriber.user, subscriber.link);
      if (hasLostLink) subscriber.accessChanged();
      if (caller === undefined || hasLostLink) this.#end([subscriber]);
      else if (audiences.has(reader)) audiences.get(reader)?.audience.push(subscriber);
      else audiences.set(reader, { caller: holding(caller, link), audience: [subscriber], hinted: new Map() });
    }
    return [...audiences.values()];
  }

  #end(subscribers: readonly Subscriber[]): void {
    for (const subscriber of subscribers) if (this.unsubscribe(subscriber)) subscriber.end();
  }
}

interface Audience {
  readonly caller: Caller;
  readonly audience: Subscriber[];
  readonly hinted: Hinted;
}
