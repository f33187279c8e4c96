import { ChevronDown, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type RefObject, useLayoutEffect, useRef } from "react";
import type { Json } from "../../../../expr/json.ts";
import { entityNamedIn } from "../../../../protocol/field-path.ts";
import { messageOf } from "../../../api/failure.ts";
import { Button } from "../../../components/button.tsx";
import { Listbox } from "../../../components/listbox.tsx";
import { placeBeside } from "../../../components/placement.ts";
import { useActiveOption } from "../../../components/use-active-option.ts";
import { idOf, itemsOf, valueAt } from "../../../values/record-json.ts";
import { useRecordName } from "../../../values/record-name.tsx";
import { itemText, untitled, useDisplay } from "../../../values/value-text.ts";
import type { Words } from "../../../words/en.ts";
import type { ControlProps } from "./control-props.ts";
import { described } from "./described-choices.ts";
import { type Picker, usePicker } from "./use-picker.ts";

/** A combobox that searches the records a reference may point to. For `many`, those chosen stand below it. */
export function ReferenceControl(props: ControlProps & { readonly entityName: string }): ReactNode {
  const { field, value, onChange, input } = props;
  const display = useDisplay();
  const { words } = display;
  const target = entityNamedIn(display.app.entities, props.entityName);
  const anchor = useRef<HTMLInputElement>(null);
  const picker = usePicker(async (q, signal) => described(display, target, await props.findChoices(q, signal)));
  const isMany = field.type.kind === "list";
  const chosen = itemsOf(value);
  const storedName = useRecordName(target, valueAt(value, "_title") === null ? idOf(value) : undefined);
  const textOf = (item: Json): string => storedName ?? itemText(display, field, item);
  const offered = (picker.open ? (picker.choices?.items ?? []) : [])
    .filter(({ id }) => !isMany || !chosen.some((item) => idOf(item) === id))
    .map(({ id, title }) => ({ id, _title: title ?? (target ? untitled(target, id) : words.common.restricted) }));
  const active = useActiveOption(offered.length, (index) => picker.behind || pick(index));

  function pick(index: number): void {
    const item = offered[index];
    if (item) onChange(isMany ? [...chosen, item] : item);
    picker.close();
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (!picker.open) {
      if (event.key === "ArrowDown") picker.show();
      return;
    }
    // Neither may reach the form or the dialog around it.
    if (event.key === "Escape" || event.key === "Enter") event.preventDefault();
    if (event.key === "Escape") picker.close();
    else active.onKeyDown(event);
  }

  return (
    <>
      <div className="reference-control">
        <input
          {...input}
          ref={anchor}
          className="input"
          role="combobox"
          aria-autocomplete="list"
          aria-expanded={offered.length > 0}
          aria-controls={picker.open ? active.listId : undefined}
          aria-activedescendant={active.activeId}
          autoComplete="off"
          placeholder={words.form.searchToChoose}
          value={picker.search ?? (isMany ? "" : chosen.map(textOf).join())}
          onFocus={(event) => event.target.select()}
          onClick={picker.show}
          onChange={(event) => {
            if (event.target.value === "" && !isMany) onChange(null);
            picker.type(event.target.value);
            active.moveTo(0);
          }}
          onKeyDown={onKeyDown}
          onBlur={picker.close}
        />
        {!isMany && !field.required && chosen.length > 0 ? (
          <Button
            variant="quiet"
            icon={X}
            aria-label={words.form.remove(chosen.map(textOf).join())}
            onClick={() => onChange(null)}
          />
        ) : (
          <ChevronDown aria-hidden />
        )}
      </div>
      {picker.open && (
        <Floating anchor={anchor}>
          <Listbox
            label={words.shell.results}
            active={active}
            options={offered.map(({ id, _title }) => ({
              key: String(id),
              content: <span className="truncate">{_title}</span>,
            }))}
            onPick={pick}
          />
          <p className="picker-status" role="status">
            {statusOf(picker, offered.length, words)}
          </p>
        </Floating>
      )}
      {isMany && chosen.length > 0 && (
        <ul className="row">
          {chosen.map((item) => (
            <li key={idOf(item)} className="filter-chip">
              <span className="truncate">{textOf(item)}</span>
              <Button
                variant="quiet"
                icon={X}
                aria-label={words.form.remove(textOf(item))}
                onClick={() => onChange(chosen.filter((other) => other !== item))}
              />
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function statusOf(picker: Picker, offered: number, words: Words): string | undefined {
  if (picker.error) return messageOf(picker.error, words);
  if (offered === 0) return picker.behind ? words.common.searching : words.common.noMatches;
  return picker.choices?.more ? words.form.typeForMore : undefined;
}

/** In the top layer, so that a dialog's edge does not cut it off. */
function Floating({
  anchor,
  children,
}: {
  readonly anchor: RefObject<HTMLElement | null>;
  readonly children: ReactNode;
}): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [element, beside] = [ref.current, anchor.current];
    if (!element || !beside) return undefined;
    const place = (): void => {
      element.style.width = `${beside.offsetWidth}px`;
      placeBeside(element, beside);
    };
    const listening = new AbortController();
    element.showPopover();
    place();
    for (const event of ["scroll", "resize"])
      window.addEventListener(event, place, { capture: true, signal: listening.signal });
    return () => listening.abort();
  }, [anchor]);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: this only keeps the focus in the input while its scrollbar is dragged
    <div ref={ref} popover="manual" className="popover picker" onMouseDown={(event) => event.preventDefault()}>
      {children}
    </div>
  );
}
