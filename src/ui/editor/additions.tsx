import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { Amendment } from "../../authoring/amendment.ts";
import { tablesToStart } from "../../authoring/new-tables.ts";
import type { Outline, OutlineSection } from "../../authoring/outline.ts";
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
  const tables = tablesToStart(outline, section);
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
