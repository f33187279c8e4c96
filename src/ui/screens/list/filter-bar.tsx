import { ListFilter } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { entityNamedIn } from "../../../protocol/field-path.ts";
import { type Filter, withFilter } from "../../data/filters.ts";
import type { Column } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { RecordName } from "../../fields/values/record-name.tsx";
import { Chip } from "../../kit/badge.tsx";
import { Menu, MenuItem } from "../../kit/menu.tsx";
import { AnchoredPopover, Popover } from "../../kit/popover.tsx";
import { FilterEditor, FilterValues, operatorLabel } from "./filter-editor.tsx";
import type { ListView } from "./list-view.ts";
import type { AppliedFilter, List } from "./use-list.ts";

export function AddFilter({ list }: { readonly list: List }): ReactNode {
  const { words } = useDisplay();
  const [column, setColumn] = useState<Column>();
  const button = useRef<HTMLButtonElement>(null);

  function apply(filter: Filter): void {
    setColumn(undefined);
    list.change({ filters: withFilter(list.view.filters, filter) });
  }

  return (
    <>
      <Menu button={{ ref: button, variant: "quiet", icon: ListFilter, children: words.list.filter }}>
        {list.offered.map((offered) => (
          <MenuItem key={offered.path} onClick={() => setColumn(offered)}>
            {offered.label}
          </MenuItem>
        ))}
      </Menu>
      {column && (
        <AnchoredPopover label={words.list.filter} anchor={button} onClose={() => setColumn(undefined)}>
          <FilterEditor column={column} onApply={apply} />
        </AnchoredPopover>
      )}
    </>
  );
}

export function FilterChips({ list }: { readonly list: List }): ReactNode {
  const { app, words } = useDisplay();
  const { within, filters, view } = list;
  const owner = entityNamedIn(app.entities, within?.list?.entity);
  if (!within && !view.waiting && filters.length === 0) return null;
  const fixedChip = (label: string, removal: Partial<ListView>, before?: ReactNode): ReactNode => (
    <Chip removeLabel={words.list.removeFilter({ label })} onRemove={() => list.change(removal)}>
      <span className="truncate">
        {before}
        {before && " › "}
        {label}
      </span>
    </Chip>
  );
  return (
    <div className="row">
      {within &&
        fixedChip(within.title, { within: undefined }, owner && view.of && <RecordName entity={owner} id={view.of} />)}
      {view.waiting && fixedChip(words.home.waiting, { waiting: false })}
      {filters.map((applied) => (
        <FilterChip key={applied.expression} list={list} {...applied} />
      ))}
    </div>
  );
}

function FilterChip({ list, filter, column }: AppliedFilter & { readonly list: List }): ReactNode {
  const { words } = useDisplay();
  const { label } = column;
  const others = list.view.filters.filter((other) => other !== filter);
  const face = (
    <span className="truncate">
      {label} <span className="muted">{operatorLabel(words, column, filter.operator)}</span>{" "}
      <FilterValues column={column} filter={filter} />
    </span>
  );
  return (
    <Chip removeLabel={words.list.removeFilter({ label })} onRemove={() => list.change({ filters: others })}>
      <Popover label={words.list.filter} button={{ variant: "quiet", children: face }}>
        {(close) => (
          <FilterEditor
            column={column}
            initial={filter}
            onApply={(changed) => {
              close();
              list.change({ filters: withFilter(others, changed) });
            }}
          />
        )}
      </Popover>
    </Chip>
  );
}
