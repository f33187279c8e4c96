import {
  CONSTANTS,
  ERRORS,
  GRANTS,
  type Layout,
  PROMISES,
  ROLES,
  RULES,
  TRANSITIONS,
} from "../compiler/markdown/layouts.ts";
import { tableText } from "./grid.ts";
import { groupNameOf, layoutOf, type Outline, type OutlineSection } from "./outline.ts";

/** The tables that a section could have and lacks: by label, as Markdown with an empty last row. */
export const tablesToStart = (outline: Outline, section: OutlineSection): Map<string, string> =>
  section.name === "states" ? missingStates(outline, section) : missingTables(outline, section);

const TABLES: readonly (readonly [string, Layout])[] = [
  ["Rules", RULES],
  ["Roles", ROLES],
  ["Rights", GRANTS],
  ["Promises", PROMISES],
  ["Errors", ERRORS],
  ["Constants", CONSTANTS],
];

function missingTables({ source }: Outline, { name, kind, blocks, isOpen }: OutlineSection): Map<string, string> {
  // A first table there ends the Admin's right to everything, which only the sample puts back.
  if (name === "permissions" && isOpen) return new Map();
  const present = blocks.map((block) => block.kind === "table" && layoutOf(source, block, kind));
  return new Map(
    TABLES.filter(([, layout]) => layout.section === kind && !present.includes(layout)).map(([label, { columns }]) => [
      label,
      tableText({ header: columns.filter((column) => column !== "Notes"), dashes: [], rows: [[]] }),
    ]),
  );
}

function missingStates({ sections }: Outline, states: OutlineSection): Map<string, string> {
  const entitiesIn = (section?: OutlineSection): string[] =>
    section?.blocks.flatMap((block) => groupNameOf(block) ?? []) ?? [];
  const table = tableText({ header: TRANSITIONS.columns.slice(0, 4), dashes: [], rows: [["create", "", "Open"], []] });
  return new Map(
    entitiesIn(sections.find(({ name }) => name === "entities"))
      .filter((entity) => !entitiesIn(states).includes(entity))
      .map((entity) => [`States of ${entity}`, `### ${entity}\n\n${table}`]),
  );
}
