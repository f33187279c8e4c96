import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { USER } from "../../../expr/tree.ts";
import type { EntityView, FieldView } from "../../../protocol/app.ts";
import { entityNamedIn } from "../../../protocol/field-path.ts";
import { useApp } from "../../data/app-context.ts";
import type { PlacedPanel } from "../../data/placed-panel.ts";
import { useWhy } from "../../data/queries.ts";
import { Button } from "../../kit/button.tsx";
import { useWords } from "../../words/use-words.ts";
import AddRelatedDialog from "./add-related-dialog.tsx";

/** The button beside a panel that shows a `via` field of the page's record. */
export default function AddToList({
  entity,
  panel,
}: {
  readonly entity: EntityView;
  readonly panel: PlacedPanel;
}): ReactNode {
  const { list, parent } = panel;
  const owner = entityNamedIn(useApp().entities, list?.entity);
  if (!owner || !list || !parent?.link.creatable || !entity.may.create || entity.name === USER) return null;
  return <AddButton entity={entity} owner={owner} list={list.field} {...parent} />;
}

interface AddButtonProps {
  readonly entity: EntityView;
  readonly owner: EntityView;
  readonly list: string;
  readonly link: FieldView;
  readonly id: number;
}

function AddButton({ entity, owner, list, link, id }: AddButtonProps): ReactNode {
  const words = useWords();
  const [adding, setAdding] = useState(false);
  const why = useWhy(owner, id).data;
  return (
    <>
      {why && !why.closed.includes(list) && (
        <Button icon={Plus} onClick={() => setAdding(true)}>
          {words.form.add({ entity: entity.label })}
        </Button>
      )}
      {adding && <AddRelatedDialog entity={entity} link={link} id={id} onClose={() => setAdding(false)} />}
    </>
  );
}
