import type { Application } from "../../engine/context/application.ts";
import type { Context } from "../../engine/context/context.ts";
import { autocommit, type Connection, type SqlValue } from "../../engine/context/ports.ts";
import { queryIn } from "../../engine/storage/stored-file.ts";
import { findUserByAddress } from "./account.ts";

/** What is known of the language that a person reads. Both are tags. */
export interface AccountLanguage {
  readonly chosen?: string;
  /** What their browser last asked for. Without a choice, their mail follows it. */
  readonly seen?: string;
}

const tagFrom = (value: SqlValue | undefined): string | undefined => (typeof value === "string" ? value : undefined);

export const languageFrom = ([chosen, seen]: readonly SqlValue[]): AccountLanguage => ({
  chosen: tagFrom(chosen),
  seen: tagFrom(seen),
});

async function store(to: Connection, user: number, column: keyof AccountLanguage, tag: string | null): Promise<void> {
  await to.query(
    `INSERT INTO _languages (user_id, ${column}) VALUES ($1, $2) ON CONFLICT (user_id) DO UPDATE SET ${column} = $2`,
    [user, tag],
  );
}

export const chooseLanguage = ({ database }: Application, user: number, tag: string | null): Promise<void> =>
  store(autocommit(database), user, "chosen", tag);

/** At a sign-in. */
export async function noteLanguage({ language }: Application, to: Connection, user: number): Promise<void> {
  if (language !== undefined) await store(to, user, "seen", language);
}

/** When the interface is opened, since a sign-in may be older than its browser's setting. It never fails the read. */
export async function noteLanguageAgain(
  app: Application,
  user: number,
  { chosen, seen }: AccountLanguage,
): Promise<void> {
  if (app.language === chosen || app.language === seen) return;
  await noteLanguage(app, autocommit(app.database), user).catch((error: unknown) =>
    app.log.warn({ err: error }, "Could not note a person's language"),
  );
}

type Reading = Pick<Context, "app" | "connection">;

/** By user, the tag of the language to write to them in. Those of whom nothing is known are left out. */
export async function languagesOf(
  { app, connection }: Reading,
  users: readonly number[],
): Promise<Map<number, string>> {
  const select = "SELECT user_id, chosen, seen FROM _languages WHERE user_id IN";
  const isOffered = (tag: SqlValue): boolean => app.model.languages.some((language) => language.tag === tag);
  const rows = (await queryIn(connection, select, users)).filter(([, ...tags]) => tags.some(isOffered));
  return new Map(rows.map(([user, ...tags]) => [Number(user), String(tags.find(isOffered))]));
}

/** That of the account which has this address. */
export async function languageAt(reading: Reading, address: string): Promise<string | undefined> {
  if (reading.app.model.languages.length === 1) return undefined;
  const user = await findUserByAddress(reading.app, address, reading.connection);
  return user === undefined ? undefined : (await languagesOf(reading, [user])).get(user);
}
