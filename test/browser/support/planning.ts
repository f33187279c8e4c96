import { readFileSync } from "node:fs";
import { type Stage, serveWith } from "./sites.ts";

const source = readFileSync(new URL("../specs/planning.md", import.meta.url), "utf8");

export type Planning = Stage<"pia" | "hal" | "gus" | "ida">;

export const servePlanning = (): Promise<Planning> =>
  serveWith(source, { pia: ["Planner"], hal: ["Helper"], gus: ["Guest"], ida: ["Admin"] });
