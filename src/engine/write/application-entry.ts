import { datetimeType } from "../../expr/type.ts";
import { APPLICATION_ID } from "../../model/application.ts";
import { Slots } from "../storage/record-values.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";

const SLOTS = new Slots([{ name: "created_at", type: datetimeType }]);

/** Stands in for the record while a row of the application is taken. No expression can read it, and it is never stored. */
export function applicationEntry({ model }: Workspace): Entry {
  const values = SLOTS.empty;
  return { entity: model.application, id: APPLICATION_ID, before: values, values, phase: "live" };
}

/** The same, with the moment from which its periods are counted, as a record's are from its creation. */
export async function timedApplicationEntry(workspace: Workspace): Promise<Entry> {
  const [row] = await workspace.context.connection.query("SELECT value FROM _meta WHERE name = 'timers_since'");
  return {
    ...applicationEntry(workspace),
    values: SLOTS.empty.withField("created_at", Number(row?.[0] ?? workspace.now)),
  };
}
