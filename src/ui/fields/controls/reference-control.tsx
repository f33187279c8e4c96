import { Combobox } from "@base-ui/react/combobox";
import type { BaseUIEvent } from "@base-ui/react/types";
import { ChevronDown, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useMemo, useRef } from "react";
import type { Json } from "../../../expr/json.ts";
import { idOf, itemsOf, valueAt } from "../../data/record-json.ts";
import { Chip } from "../../kit/badge.tsx";
import { Button } from "../../kit/button.tsx";
import { toggled } from "../../kit/inputs.tsx";
import { targetOf } from "../values/column.ts";
import { useDisplay } from "../values/display.ts";
import { useRecordName } from "../values/record-name.tsx";
import type { ControlProps } from "./control-props.ts";
import { PickerList } from "./picker-list.tsx";
import { optionsOf, type PickerOption } from "./picker-options.ts";
import { type FindOptions, usePicker } from "./use-picker.ts";
import { useTypedReference } from "./use-typed-reference.ts";

/** A combobox that searches the records a reference may point to. For `many`, those chosen stand below it. */
export function ReferenceControl(props: ControlProps): ReactNode {
  const { field, value, onChange, input } = props;
  const display = useDisplay();
  const { words } = display;
  const target = targetOf(display.app, field);
  const isMany = field.type.kind === "list";
  const chosen = itemsOf(value);
  const storedName = useRecordName(target, valueAt(value, "_title") === null ? idOf(value) : undefined);
  const textOf = (item: Json): string => storedName ?? display.itemText(field, item);
  const container = useRef<HTMLDivElement>(null);
  const highlighted = useRef<PickerOption>(undefined);
  // Several look-ups may end before the next render.
  const latest = useRef(value);
  useLayoutEffect(() => {
    latest.current = value;
  });

  function take({ id, name, detail }: PickerOption): void {
    const item = { id, _title: detail ? `${name} · ${detail}` : name };
    latest.current = isMany ? [...itemsOf(latest.current).filter((other) => idOf(other) !== id), item] : item;
    onChange(latest.current);
  }

  const find: FindOptions = async (q, after, signal) =>
    optionsOf(display, target, await props.findChoices({ q, after }, signal));
  const typed = useTypedReference(props, find, take);
  const picker = usePicker(find, typed.text ?? "");
  const offered = useMemo(
    () => picker.options.filter(({ id }) => !isMany || !itemsOf(value).some((item) => idOf(item) === id)),
    [picker.options, isMany, value],
  );

  function onKeyDown(event: BaseUIEvent<KeyboardEvent<HTMLInputElement>>): void {
    const isTyped = !!typed.text?.trim();
    if (event.nativeEvent.isComposing || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") {
      // The combobox would clear its value. Here Escape closes the list, then takes the typing back, then is the dialog's.
      event.preventBaseUIHandler();
      if (picker.open || isTyped) event.preventDefault();
      if (picker.open) picker.setOpen(false);
      else typed.setText(undefined);
    } else if (event.key === "Enter" && (picker.open || isTyped)) {
      event.preventDefault();
      if (picker.open && !picker.behind && highlighted.current) return;
      event.preventBaseUIHandler();
      const { currentTarget } = event;
      if (!isTyped) return;
      void (isMany ? typed.resolveAside() : typed.resolve()).then((problem) =>
        picker.setOpen(problem !== undefined && document.activeElement === currentTarget),
      );
    }
  }

  return (
    <>
      <div ref={container} className="reference-control">
        <Combobox.Root<PickerOption>
          items={offered}
          filter={null}
          autoHighlight
          loopFocus={false}
          value={null}
          open={picker.open}
          inputValue={typed.text ?? (isMany ? "" : chosen.map(textOf).join())}
          isItemEqualToValue={(one, other) => one.id === other.id}
          onOpenChange={picker.setOpen}
          onValueChange={(option) => {
            if (option === null) return;
            take(option);
            typed.setText(undefined);
          }}
          onInputValueChange={(text, { reason }) => {
            if (reason !== "input-change") return;
            if (text.trim() === "" && !isMany) onChange(null);
            typed.setText(text === "" ? undefined : text);
          }}
          onItemHighlighted={(option) => {
            highlighted.current = option;
            if (option !== undefined && option === offered.at(-1)) picker.showMore?.();
          }}
        >
          <Combobox.Input
            {...input}
            className="input"
            placeholder={words.form.searchToChoose}
            onFocus={(event) => event.target.select()}
            onKeyDown={onKeyDown}
            onBlur={() => {
              picker.setOpen(false);
              if (document.hasFocus()) void typed.resolve();
            }}
          />
          {!isMany && !field.required && chosen.length > 0 ? (
            <Button
              variant="quiet"
              icon={X}
              aria-label={words.form.remove({ name: chosen.map(textOf).join() })}
              onClick={() => {
                onChange(null);
                typed.setText(undefined);
              }}
            />
          ) : (
            <ChevronDown aria-hidden />
          )}
          {picker.open && <PickerList container={container} picker={picker} isEmpty={offered.length === 0} />}
        </Combobox.Root>
      </div>
      {isMany && chosen.length > 0 && (
        <ul className="row">
          {chosen.map((item) => (
            <li key={idOf(item)}>
              <Chip
                removeLabel={words.form.remove({ name: textOf(item) })}
                onRemove={() => onChange(toggled(chosen, item))}
              >
                <span className="truncate">{textOf(item)}</span>
              </Chip>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
