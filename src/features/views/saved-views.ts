import type { Application } from "../../engine/context/application.ts";
import { autocommit } from "../../engine/context/ports.ts";
import { refused } from "../../engine/context/refusal.ts";
import { msg } from "../../messages/message.ts";
import type { SavedView } from "../../protocol/wire.ts";
import { inTextOrder } from "../../sql/order-column.ts";

const MOST_VIEWS = 200;

/** `panel` and `name` make a key, which PostgreSQL caps at about 2,700 bytes. */
const LONGEST = [
  ["panel", 400],
  ["name", 100],
  ["query", 60_000],
] as const;

export async function listViews(app: Application, user: number): Promise<SavedView[]> {
  const rows = await app.database.query("SELECT panel, name, query FROM _views WHERE user_id = $1", [user]);
  const views = rows.map(([panel, name, query]) => ({
    panel: String(panel),
    name: String(name),
    query: String(query),
  }));
  const byName = inTextOrder(app.model, views, ({ name }) => name);
  return inTextOrder(app.model, byName, ({ panel }) => panel);
}

/** Replaces the view of the same panel and name, if there is one. */
export async function saveView(app: Application, user: number, view: SavedView): Promise<void> {
  requireFit(view);
  await app.database.transaction(
    async (transaction) => {
      await transaction.query(
        `INSERT INTO _views (user_id, panel, name, query) VALUES ($1, $2, $3, $4)
         ON CONFLICT (user_id, panel, name) DO UPDATE SET query = excluded.query`,
        [user, view.panel, view.name, view.query],
      );
      const [counted] = await transaction.query("SELECT count(*) FROM _views WHERE user_id = $1", [user]);
      if (Number(counted?.[0]) > MOST_VIEWS) throw refused("TOO_LARGE", msg("view.tooMany", { most: MOST_VIEWS }));
    },
    [{ key: `views:${user}`, exclusive: true }],
  );
}

function requireFit(view: SavedView): void {
  for (const [field, longest] of LONGEST) {
    if (field !== "query" && view[field].trim() === "")
      throw refused("REQUIRED", msg("view.required", { field }), field);
    if (view[field].length > longest) {
      throw refused("INVALID_VALUE", msg("view.tooLong", { field, most: longest }), field);
    }
  }
}

export async function deleteView(app: Application, user: number, panel: string, name: string): Promise<void> {
  await autocommit(app.database).query("DELETE FROM _views WHERE user_id = $1 AND panel = $2 AND name = $3", [
    user,
    panel,
    name,
  ]);
}
