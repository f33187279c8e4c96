import { SlidersHorizontal } from "lucide-react";
import type { ReactNode } from "react";
import { Checkbox, Select, toggled } from "../../kit/inputs.tsx";
import { Popover } from "../../kit/popover.tsx";
import { useWords } from "../../words/use-words.ts";
import { canBeTotalled, TOTAL_CHOICES, totalsOf, withTotal } from "./totals.ts";
import { isSortable, type List, sortPath } from "./use-list.ts";

/** The order, the totals and the columns. On a phone, where rows have no headers, it is the only way to sort. */
export function DisplayMenu({ list }: { readonly list: List }): ReactNode {
  const words = useWords();
  const shown = list.columns.map(({ path }) => path);
  const [key = ""] = list.sort;
  const descending = key.startsWith("-");
  const sortBy = (path: string, down: boolean): void => list.change({ sort: path ? [down ? `-${path}` : path] : [] });
  return (
    <Popover
      label={words.list.display}
      button={{ variant: "quiet", icon: SlidersHorizontal, children: words.list.display }}
    >
      {() => (
        <>
          <div className="popover-form stack">
            <Select
              aria-label={words.list.sortBy}
              emptyLabel={words.list.usualOrder}
              options={list.offered
                .filter(isSortable)
                .map(({ path, label }) => ({ value: path, label: words.list.sortedBy({ label }) }))}
              value={sortPath(key)}
              onChange={(path) => sortBy(path, descending)}
            />
            {key !== "" && (
              <Checkbox checked={descending} onChange={() => sortBy(sortPath(key), !descending)}>
                {words.list.descending}
              </Checkbox>
            )}
          </div>
          <TotalChoices list={list} />
          <hr />
          <fieldset>
            <legend className="menu-heading caption">{words.list.columns}</legend>
            {list.offered.map(({ path, label }) => (
              <Checkbox
                key={path}
                className="menu-item"
                checked={shown.includes(path)}
                disabled={shown.length === 1 && shown.includes(path)}
                onChange={() => list.change({ columns: toggled(shown, path) })}
              >
                {label}
              </Checkbox>
            ))}
          </fieldset>
        </>
      )}
    </Popover>
  );
}

function TotalChoices({ list }: { readonly list: List }): ReactNode {
  const words = useWords();
  const { totals } = list;
  const numbers = list.columns.filter(canBeTotalled);
  if (numbers.length === 0) return null;
  return (
    <>
      <hr />
      <fieldset>
        <legend className="menu-heading caption">{words.list.totals}</legend>
        {numbers.map((column) => (
          <div key={column.path} className="total-choice">
            <span className="truncate">{column.label}</span>
            <Select
              aria-label={`${words.list.totals}: ${column.label}`}
              options={TOTAL_CHOICES.map((value) => ({ value, label: words.list.totalKinds[value] }))}
              value={totalsOf(totals, column)[0] ?? "none"}
              onChange={(kind) => list.change({ totals: withTotal(totals, column, kind) })}
            />
          </div>
        ))}
      </fieldset>
    </>
  );
}
