import type { Application } from "../../src/runtime/application.ts";
import type { Database } from "../../src/runtime/ports.ts";
import { openApplication } from "../../src/runtime/setup/open.ts";
import { compiled, silentLog } from "../support/application.ts";

export const openWith = (database: Database, source: string): Promise<Application> =>
  openApplication({ model: compiled(source), database, clock: Date, log: silentLog, settings: new Map() });
