import type { Application } from "../../engine/context/application.ts";
import { autocommit, type Connection, type SqlValue } from "../../engine/context/ports.ts";
import { queryIn } from "../../engine/storage/stored-file.ts";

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

export async function noteLanguage(
  app: Application,
  to: Connection,
  user: number,
  known?: AccountLanguage,
): Promise<void> {
  if (app.language !== undefined && app.language !== known?.seen) await store(to, user, "seen", app.language);
}

/** By user, the tag of the language to write to them in. Those of whom nothing is known are left out. */
export async function languagesOf(
  { model }: Application,
  from: Connection,
  users: readonly number[],
): Promise<Map<number, string>> {
  const isOffered = (tag: SqlValue): boolean => model.languages.some((language) => language.tag === tag);
  const select = "SELECT user_id, chosen, seen FROM _languages WHERE user_id IN";
  const rows = model.languages.length > 1 ? await queryIn(from, select, users) : [];
  return new Map(
    rows.flatMap(([user, ...tags]) => (tags.some(isOffered) ? [[Number(user), String(tags.find(isOffered))]] : [])),
  );
}
