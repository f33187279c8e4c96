import { pdfPrinter } from "../../../src/adapters/pdf/printer.ts";
import type { Caller } from "../../../src/engine/context/caller.ts";
import { startDemo } from "../../../src/features/examples/demo.ts";
import type { Server } from "../../../src/http/server.ts";
import { openApplication } from "../../../src/schema/open.ts";
import { compiled, silentLog, startApplication, type TestApplication } from "../../support/application.ts";
import { openTestDatabase } from "../../support/databases.ts";
import { serveSite } from "../../support/server.ts";

// Each is a real server on a free port, until the test ends or, outside a test, the file does. It serves dist/ui.

/** What `run --demo` serves, on the real clock. Answers with its URL. */
export async function serveDemo(source: string): Promise<string> {
  const demo = await startDemo({
    model: compiled(source),
    openDatabase: () => openTestDatabase("sqlite"),
    log: silentLog,
    printer: pdfPrinter,
    openApplication,
  });
  return (await serveSite(demo)).url;
}

export type Stage<Name extends string> = TestApplication & {
  readonly server: Server;
  readonly url: string;
  readonly people: Record<Name, Caller & { user: number }>;
};

/** An application with no records but these people, by their roles. Its clock stands on 4 January 2027. */
export async function serveWith<Name extends string>(
  source: string,
  roles: Record<Name, string[]>,
): Promise<Stage<Name>> {
  const started = await startApplication(source, "sqlite");
  const cast = [];
  for (const [name, held] of Object.entries<string[]>(roles))
    cast.push({ name, held, caller: await started.person(name, held) });
  const server = await serveSite({
    app: started.app,
    people: cast.map(({ name, held, caller }) => ({ name, roles: held, user: caller.user })),
  });
  const people = Object.fromEntries(cast.map(({ name, caller }) => [name, caller])) as Stage<Name>["people"];
  return { ...started, server, url: server.url, people };
}

/** An example with only its `People` and `Given`, so that a test knows every record. */
export const withoutDemo = (source: string): string => source.replace(/^### Demo$/m, "### Not the demo");
