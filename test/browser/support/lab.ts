import { readFileSync } from "node:fs";
import { type Stage, serveWith } from "./sites.ts";

/** A specification with every type of field, which none of the examples has. */
export const LAB = readFileSync(new URL("../lab.md", import.meta.url), "utf8");

export const serveLab = (source = LAB): Promise<Stage<"tia" | "cem">> =>
  serveWith(source, { tia: ["Tech"], cem: ["Chemist"] });
