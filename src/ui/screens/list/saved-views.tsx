import { useMutation } from "@tanstack/react-query";
import { Bookmark, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SavedView } from "../../../protocol/wire.ts";
import { useApp } from "../../data/app-context.ts";
import { deleteView, saveView, useSavedViews } from "../../data/saved-views.ts";
import { Button } from "../../kit/button.tsx";
import { ConfirmDialog } from "../../kit/dialog.tsx";
import { messageOf } from "../../kit/failure.ts";
import { TextField } from "../../kit/inputs.tsx";
import { Popover } from "../../kit/popover.tsx";
import { useWords } from "../../words/use-words.ts";
import { parseView, writeView } from "./list-view.ts";
import type { List } from "./use-list.ts";

interface SavedViewsProps {
  readonly list: List;
  readonly savedAs: string;
}

export const SavedViews = (props: SavedViewsProps): ReactNode => useApp().account && <ViewsMenu {...props} />;

function ViewsMenu({ list, savedAs }: SavedViewsProps): ReactNode {
  const words = useWords();
  const { data: views = [], error: loadError, refetch } = useSavedViews(savedAs);
  const save = useMutation({ mutationFn: (view: SavedView) => saveView(view).then(() => setTyped("")) });
  const [typed, setTyped] = useState("");
  const [replacing, setReplacing] = useState<SavedView>();
  const [deleting, setDeleting] = useState<SavedView>();
  const query = writeView(list.view);
  const error = loadError ?? save.error;
  const name = views.find((view) => view.query === query)?.name ?? words.list.views;

  async function submit(close: () => void): Promise<void> {
    const view = { panel: savedAs, name: typed.trim(), query };
    // Another tab may have taken the name since the views were read.
    const { data: current, isError } = await refetch();
    if (isError) return;
    if (!current?.some((other) => other.name === view.name && other.query !== query))
      return save.mutate(view, { onSuccess: close });
    close();
    setReplacing(view);
  }

  return (
    <>
      <Popover
        label={words.list.views}
        button={{ variant: "quiet", icon: Bookmark, children: <span className="truncate">{name}</span> }}
      >
        {(close) => (
          <>
            {views.map((view) => (
              <div key={view.name} className="saved-view">
                <button
                  type="button"
                  className="menu-item"
                  onClick={() => {
                    list.change(parseView(view.query));
                    close();
                  }}
                >
                  <span className="truncate">{view.name}</span>
                </button>
                <Button
                  variant="quiet"
                  icon={Trash2}
                  aria-label={words.list.deleteView({ name: view.name })}
                  onClick={() => {
                    close();
                    setDeleting(view);
                  }}
                />
              </div>
            ))}
            {views.length > 0 && <hr />}
            <form
              className="popover-form stack"
              onSubmit={(event) => {
                event.preventDefault();
                save.reset();
                void submit(close);
              }}
            >
              <TextField
                label={words.list.viewName}
                hint={words.list.viewHint}
                error={error ? messageOf(error, words) : undefined}
                value={typed}
                onChange={(event) => setTyped(event.target.value)}
                maxLength={80}
                autoComplete="off"
                required
              />
              <Button type="submit">{words.list.saveView}</Button>
            </form>
          </>
        )}
      </Popover>
      {replacing && (
        <ConfirmDialog
          title={words.list.replaceViewTitle({ name: replacing.name })}
          question={words.list.replaceViewQuestion}
          confirmLabel={words.list.replaceView}
          onConfirm={() => saveView(replacing).then(() => setTyped(""))}
          onClose={() => setReplacing(undefined)}
        />
      )}
      {deleting && (
        <ConfirmDialog
          title={words.list.deleteViewTitle({ name: deleting.name })}
          question={words.record.cannotBeUndone}
          confirmLabel={words.common.delete}
          onConfirm={() => deleteView(deleting)}
          onClose={() => setDeleting(undefined)}
        />
      )}
    </>
  );
}
