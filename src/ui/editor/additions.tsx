import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { Amendment } from "../../authoring/amendment.ts";
import { tableText } from "../../authoring/grid.ts";
import { groupNameOf, layoutOf, type Outline, type OutlineSection } from "../../authoring/outline.ts";
import {
  CONSTANTS,
  ERRORS,
  GRANTS,
  type Layout,
  PROMISES,
  ROLES,
  RULES,
  TRANSITIONS,
} from "../../compiler/markdown/layouts.ts";
import { Button } from "../kit/button.tsx";
import { ask } from "./api.ts";
import type { Workbench } from "./workbench.ts";

interface AdditionsProps {
  readonly workbench: Workbench;
  readonly outline: Outline;
  readonly section: OutlineSection;
}

/** Starts a table of the author's own, where the sample is not what they want. */
export function Additions({ workbench, outline, section }: AdditionsProps): ReactNode {
  if (section.name === "entities") return <NewEntity workbench={workbench} />;
  const tables = section.name === "states" ? missingStates(outline, section) : missingTables(outline, section);
  function add(label: string): void {
    const amendment = new Amendment(outline.source.text);
    amendment.append(section.kind, tables.get(label) ?? "");
    showAdded(workbench, amendment.text);
  }
  return (
    tables.size > 0 && (
      <select
        className="input quiet-select"
        aria-label="Add table"
        value=""
        onChange={({ target }) => add(target.value)}
      >
        <option value="">Add table</option>
        {[...tables.keys()].map((label) => (
          <option key={label}>{label}</option>
        ))}
      </select>
    )
  );
}

/** The new table is its section's last, and may be out of sight. */
function showAdded(workbench: Workbench, text: string): void {
  flushSync(() => workbench.replaceText(text));
  document.querySelector<HTMLElement>(".grids > .grid:last-of-type tr:last-child input")?.focus();
}

const TABLES: readonly (readonly [string, Layout])[] = [
  ["Rules", RULES],
  ["Roles", ROLES],
  ["Rights", GRANTS],
  ["Promises", PROMISES],
  ["Errors", ERRORS],
  ["Constants", CONSTANTS],
];

/** By label, as Markdown. */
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

function NewEntity({ workbench }: { readonly workbench: Workbench }): ReactNode {
  const [name, setName] = useState("");
  async function add(): Promise<void> {
    const { doc, text } = workbench.snapshot();
    const grown = await ask<string>("entity", { text, name });
    if (doc !== workbench.snapshot().doc) return;
    workbench.tell(undefined);
    showAdded(workbench, grown);
    setName("");
  }
  return (
    <form className="row new-entity" action={() => add().catch(workbench.fail)}>
      <input
        className="input"
        aria-label="Name of a new entity"
        placeholder="A name, such as Customer"
        value={name}
        onChange={({ target }) => setName(target.value)}
      />
      <Button type="submit" icon={Plus} disabled={name.trim() === ""}>
        Add entity
      </Button>
    </form>
  );
}
