import type { ReactNode } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import { useTotals } from "../../api/queries.ts";
import type { Scope } from "../../api/records.ts";
import type { Column } from "../../values/column.ts";
import { itemText, useDisplay } from "../../values/value-text.ts";
import { useWords } from "../../words/use-words.ts";
import { isNumeric } from "./record-cells.tsx";
import type { List } from "./use-list.ts";

/** A number reached through a reference would be counted once for each record that points to it. */
const isSummed = (column: Column): boolean => isNumeric(column) && !column.path.includes(".");

/** Sums over all the listed records, not only those that are loaded. */
export function TotalsRow({ list: { entity, columns, scope } }: { readonly list: List }): ReactNode {
  if (!columns.some(isSummed)) return null;
  return (
    <tfoot>
      <tr>
        <td className="select-cell" />
        {columns.map((column) => (
          <td key={column.path} data-label={column.label} data-numeric={isNumeric(column) || undefined}>
            {isSummed(column) && <Sum entity={entity} column={column} scope={scope} />}
          </td>
        ))}
      </tr>
    </tfoot>
  );
}

function Sum({
  entity,
  column,
  scope,
}: {
  readonly entity: EntityView;
  readonly column: Column;
  readonly scope: Scope;
}): ReactNode {
  const display = useDisplay();
  const words = useWords();
  const sum = useTotals(entity, { ...scope, value: `sum(${column.path})` }).data?.items[0]?.value;
  if (sum === undefined || sum === null) return null;
  return (
    <span className="numeric sum" title={words.list.sumOf(column.label)}>
      {itemText(display, column.field, sum)}
    </span>
  );
}
