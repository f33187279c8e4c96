import type { Application } from "./application.ts";
import type { Connection, Database, Log, Requester } from "./ports.ts";

/** The application as one request uses it: all that it asks of the database counts towards its caller's share. */
export function onBehalfOf(
  app: Application,
  requester: Requester,
  log: Log,
  origin?: string,
  language?: string,
): Application {
  const shared = app.database;
  const queryOn =
    (connection: Connection): Connection["query"] =>
    (text, parameters, options) =>
      connection.query(text, parameters, { requester, mostCharacters: options?.mostCharacters });
  const database: Database = {
    ...shared,
    query: queryOn(shared),
    scans: { query: queryOn(shared.scans) },
    transaction: (work, locks) => shared.transaction(work, locks, requester),
  };
  // A spread that gains members has a new hidden class each time in Node 20, which slows down all code that reads it.
  return Object.assign({}, app, { database, requester, log, origin, language });
}
