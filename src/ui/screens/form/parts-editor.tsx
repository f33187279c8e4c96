import { Plus, Trash2 } from "lucide-react";
import { memo, type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import { useApp } from "../../data/app-context.ts";
import { Button } from "../../kit/button.tsx";
import { useWords } from "../../words/use-words.ts";
import { type Draft, type Part, ROOT, withNewPart, withoutPart } from "./draft.ts";
import { FieldErrors, FormField } from "./form-field.tsx";
import { partEntity, partFields } from "./form-fields.ts";
import type { Form } from "./use-record-form.ts";

interface PartsEditorProps {
  readonly form: Form;
  /** The record or part that they belong to. */
  readonly holder: Draft;
  /** Its `via` field. */
  readonly list: FieldView;
  readonly entity: EntityView;
}

/** A record's parts, edited in its own form and saved with it. */
export function PartsEditor(props: PartsEditorProps): ReactNode {
  const { form, holder, list, entity } = props;
  const words = useWords();
  const section = useRef<HTMLFieldSetElement>(null);
  const parts = holder.parts.filter((part) => part.field === list.name && !part.removed);

  function add(): void {
    flushSync(() => form.update((draft) => withNewPart(draft, holder.key, list.name)));
    section.current?.querySelector<HTMLElement>(":scope > .part:last-of-type :is(input, select, textarea)")?.focus();
  }

  function remove(part: Part): void {
    form.update((draft) => withoutPart(draft, holder.key, part.key));
    section.current?.focus();
  }

  return (
    <fieldset ref={section} className="form-section parts" tabIndex={-1}>
      <legend>{holder.key === ROOT ? <h2>{list.label}</h2> : <h3>{list.label}</h3>}</legend>
      {parts.map((part, index) => (
        <SteadyPartRow
          key={part.key}
          {...props}
          part={part}
          look={form.lookOf(part)}
          name={`${entity.label} ${index + 1}`}
          onRemove={() => remove(part)}
        />
      ))}
      <FieldErrors errors={form.errors.filter(({ key, field }) => key === holder.key && field === list.name)} />
      {entity.may.create && (
        <Button icon={Plus} onClick={add}>
          {words.form.add({ entity: entity.label })}
        </Button>
      )}
    </fieldset>
  );
}

interface PartRowProps extends PartsEditorProps {
  readonly part: Part;
  readonly look: string;
  readonly name: string;
  readonly onRemove: () => void;
}

/** As with a field, a key draws only its own row again. */
const SteadyPartRow = memo(PartRow, (before, after) =>
  (["part", "look", "name", "list", "entity"] as const).every((prop) => before[prop] === after[prop]),
);

function PartRow({ form, holder, list, entity, part, name, onRemove }: PartRowProps): ReactNode {
  const words = useWords();
  const app = useApp();
  const isNew = part.original === undefined;
  const shown = partFields(app, part, list, holder.key !== ROOT)
    .filter((field) => !form.isConcealed(part.key, field))
    .toSorted((one, other) => Number(one.via !== undefined) - Number(other.via !== undefined));
  const unplaced = form.errors.filter(
    ({ key, field }) => key === part.key && !shown.some((other) => other.name === field),
  );
  return (
    <fieldset className="part" aria-label={name}>
      <div className="form-grid">
        {shown.map((field) => {
          const inner = partEntity(app, field);
          return inner ? (
            <PartsEditor key={field.name} form={form} holder={part} list={field} entity={inner} />
          ) : (
            <FormField key={field.name} form={form} draft={part} field={field} readOnly={!isNew && !field.updatable} />
          );
        })}
      </div>
      {(isNew || entity.may.delete) && (
        <Button variant="quiet" icon={Trash2} aria-label={words.form.remove({ name })} onClick={onRemove} />
      )}
      <FieldErrors errors={unplaced} />
    </fieldset>
  );
}
