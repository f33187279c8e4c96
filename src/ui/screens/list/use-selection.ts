import { useState } from "react";
import type { RecordJson } from "../../../protocol/wire.ts";

export interface Selection {
  readonly records: readonly RecordJson[];
  has(record: RecordJson): boolean;
  set(records: readonly RecordJson[], selected: boolean): void;
  clear(): void;
}

/**
 * It outlasts scrolling, but not a change of `scope`, so that no action reaches a record that is filtered away.
 * `current` are the rows as they were last read, which replace older copies.
 */
export function useSelection(current: readonly RecordJson[], scope: string): Selection {
  const [{ chosen, chosenIn }, setState] = useState({ chosen: new Map<number, RecordJson>(), chosenIn: scope });
  // Records that arrive after the scope has changed carry the old one, and so are dropped too.
  const setChosen = (next: Map<number, RecordJson>): void => setState({ chosen: next, chosenIn: scope });
  if (chosenIn !== scope) setChosen(new Map());
  return {
    records: [...chosen.values()].map((record) => current.find(({ id }) => id === record.id) ?? record),
    has: (record) => chosen.has(record.id),
    set(records, selected) {
      const next = new Map(chosen);
      for (const record of records) {
        if (selected) next.set(record.id, record);
        else next.delete(record.id);
      }
      setChosen(next);
    },
    clear: () => setChosen(new Map()),
  };
}
