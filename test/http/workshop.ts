import { readFileSync } from "node:fs";
import type { ServerOptions } from "../../src/http/server.ts";
import type { Engine } from "../support/databases.ts";
import { type Person, type Served, serveApplication } from "../support/server.ts";

export const WORKSHOP: string = readFileSync(new URL("workshop.md", import.meta.url), "utf8");

/** The specification with one piece replaced, however its tables are padded. */
export function edited(source: string, piece: string, replacement: string): string {
  const unpadded = source.replace(/ +/g, " ");
  if (!unpadded.includes(piece)) throw new Error(`The specification has no ${piece}`);
  return unpadded.replace(piece, replacement);
}

export const MINUTE = 60_000;
export const DAY = 24 * 60 * MINUTE;

export interface Workshop extends Served {
  /** Clerks. */
  readonly cleo: Person;
  readonly carl: Person;
  /** The Boss. */
  readonly bea: Person;
  /** The Admin, who has no other role. */
  readonly ada: Person;
}

export async function openWorkshop(engine: Engine, options?: Partial<ServerOptions>): Promise<Workshop> {
  const served = await serveApplication(WORKSHOP, engine, options);
  return {
    ...served,
    cleo: await served.signedIn("cleo", ["Clerk"]),
    carl: await served.signedIn("carl", ["Clerk"]),
    bea: await served.signedIn("bea", ["Boss"]),
    ada: await served.signedIn("ada", ["Admin"]),
  };
}

export const idsIn = (page: { items: { id: number }[] }): number[] => page.items.map(({ id }) => id);
