import { type ComponentProps, type ComponentType, type ReactNode, useRef, useState } from "react";
import type { Json } from "../../../expr/json.ts";
import { textFormatOf } from "../../../expr/text-format.ts";
import { integerType } from "../../../expr/type.ts";
import { useApp } from "../../data/app-context.ts";
import { itemsOf } from "../../data/record-json.ts";
import { Checkboxes, Select, toggled } from "../../kit/inputs.tsx";
import { editableNumber, parseNumber } from "../format/number-input.ts";
import { instantOf, wallClockOf } from "../format/wall-clock.ts";
import { useDisplay, useFormats } from "../values/display.ts";
import { unitOf } from "../values/number-meaning.ts";
import { DurationControl, TimeControl } from "./clock-controls.tsx";
import { type ControlProps, usePendingInput } from "./control-props.ts";
import { FileControl } from "./file-control.tsx";
import { ReferenceControl } from "./reference-control.tsx";
import { SignatureControl } from "./signature-control.tsx";
import "./control.css";

/** `FieldType.control` names one of these. */
export const CONTROLS = {
  text: TextControl,
  number: NumberControl,
  checkbox: CheckboxControl,
  date: DateControl,
  datetime: DatetimeControl,
  time: TimeControl,
  duration: DurationControl,
  choice: ChoiceControl,
  reference: ReferenceControl,
  file: (props) => (props.field.format === "signature" ? <SignatureControl {...props} /> : <FileControl {...props} />),
} satisfies Record<string, ComponentType<ControlProps>>;

function CheckboxControl({ value, onChange, input }: ControlProps): ReactNode {
  return (
    <input type="checkbox" {...input} checked={value === true} onChange={({ target }) => onChange(target.checked)} />
  );
}

function TextControl({ field, value, onChange, input }: ControlProps): ReactNode {
  const { words } = useDisplay();
  const { long, inputMode } = textFormatOf(field);
  const formatHint = field.format === "markdown" ? words.form.markdownHint : undefined;
  const Element = long ? "textarea" : "input";
  return (
    <Element
      {...input}
      className="input"
      inputMode={inputMode}
      autoCapitalize={inputMode && "none"}
      placeholder={field.origin === "serial" ? words.form.numbered : formatHint}
      value={String(value ?? "")}
      onChange={({ target }) => onChange(target.value)}
    />
  );
}

const EXAMPLE_NUMBER = 1250;

/** A text input, since `type="number"` would pass the digits through a float and follow the browser's locale. */
function NumberControl(props: ControlProps): ReactNode {
  const { field, value, onChange, input } = props;
  const type = field.type.kind === "number" ? field.type : integerType;
  const { formats, words } = useDisplay();
  const { decimalSeparator, currencySymbol } = formats;
  const unit = unitOf(field);
  const [typed, setTyped] = useState<{ readonly text: string; readonly decimalSeparator: string }>();
  const isUnreadable = useRef(false);
  // After a change of language, the same characters would be read as another number.
  const text = typed?.decimalSeparator === decimalSeparator || isUnreadable.current ? typed?.text : undefined;
  usePendingInput(props, {
    isPending: () => isUnreadable.current,
    finish: () =>
      isUnreadable.current ? words.form.notANumber({ example: formats.number(EXAMPLE_NUMBER, type) }) : undefined,
  });
  return (
    <div className="number-control" data-unit={unit && { money: currencySymbol, percent: "%" }[unit]}>
      <input
        {...input}
        className="input numeric"
        inputMode={type.scale === 0 ? "numeric" : "decimal"}
        autoComplete="off"
        value={text ?? editableNumber(String(value ?? ""), decimalSeparator)}
        onChange={({ target }) => {
          setTyped({ text: target.value, decimalSeparator });
          const digits = parseNumber(target.value, formats, unit);
          isUnreadable.current = digits === undefined && target.value.trim() !== "";
          onChange(digits ?? "");
        }}
      />
    </div>
  );
}

/** A browser calls a half-typed date empty, and takes the year `27` at its word. */
function useWholeDate(props: ControlProps): ComponentProps<"input"> {
  const { words } = useDisplay();
  const ref = useRef<HTMLInputElement>(null);
  const [stored] = useState(props.value);
  const isPending = (): boolean =>
    ref.current !== null &&
    (ref.current.validity.badInput || (ref.current.value.startsWith("0") && props.value !== stored));
  usePendingInput(props, { isPending, finish: () => (isPending() ? words.form.incompleteDate : undefined) });
  // There is no `input` event until the date is whole.
  return { ...props.input, ref, className: "input", onKeyUp: ({ key }) => key.length === 1 && props.onEdit() };
}

function DateControl(props: ControlProps): ReactNode {
  const { value, onChange } = props;
  const input = useWholeDate(props);
  const day = String(value ?? "");
  const spelled = useSpelledDay(day);
  return (
    <>
      <input type="date" max="9999-12-31" {...input} value={day} onChange={(event) => onChange(event.target.value)} />
      {spelled && <p className="caption">{spelled}</p>}
    </>
  );
}

/** It shows and takes the time in TIME_ZONE, whatever the browser's own zone is. */
function DatetimeControl(props: ControlProps): ReactNode {
  const { value, onChange } = props;
  const input = useWholeDate(props);
  const { timeZone } = useApp();
  const { words } = useDisplay();
  const [typed, setTyped] = useState<string>();
  const isInstant = typeof value === "string" && !Number.isNaN(Date.parse(value));
  const wallClock = typed ?? (isInstant ? wallClockOf(value, timeZone) : "");
  const elsewhere = new Intl.DateTimeFormat().resolvedOptions().timeZone !== timeZone;
  const hint = [
    useSpelledDay(wallClock.slice(0, 10)),
    elsewhere && words.form.inTimeZone({ zone: timeZone.replaceAll("_", " ") }),
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <>
      <input
        {...input}
        type="datetime-local"
        max="9999-12-31T23:59"
        value={wallClock}
        onChange={({ target }) => {
          setTyped(target.value);
          onChange(instantOf(target.value, timeZone) ?? null);
        }}
      />
      {hint && <p className="caption">{hint}</p>}
    </>
  );
}

function ChoiceControl({ field, value, onChange, input }: ControlProps): ReactNode {
  const { words } = useDisplay();
  const { options, required } = field;
  if (field.type.kind !== "list") {
    const emptyLabel = required ? (value ? undefined : words.form.choose) : words.common.notSet;
    return (
      <Select {...input} options={options} emptyLabel={emptyLabel} value={String(value ?? "")} onChange={onChange} />
    );
  }
  const chosen = itemsOf(value);
  const inOrder = (values: readonly Json[]): string[] =>
    options.map((option) => option.value).filter((one) => values.includes(one));
  return (
    <div className="choice-set">
      <Checkboxes
        aria-invalid={input["aria-invalid"]}
        aria-describedby={input["aria-describedby"]}
        options={options}
        values={chosen}
        onToggle={(one) => onChange(inOrder(toggled(chosen, one)))}
      />
    </div>
  );
}

/** By locale. A format is slow to make, and a form may have many dates. */
const orders = new Map<string, string>();

function orderIn(locale: string): string {
  const order =
    orders.get(locale) ??
    new Intl.DateTimeFormat(locale)
      .formatToParts(0)
      .flatMap(({ type }) => (type === "literal" ? [] : type))
      .join();
  orders.set(locale, order);
  return order;
}

/** The day in words, where a browser's date input has day and month in another order than LOCALE does. */
function useSpelledDay(day: string): string | undefined {
  const { locale } = useApp();
  const formats = useFormats();
  if (Number.isNaN(Date.parse(day)) || orderIn(locale) === orderIn(navigator.language)) return undefined;
  return formats.date(day, { dateStyle: "long" });
}
