import { Bookmark, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../../api/failure.ts";
import { useDeleteView, useSavedViews, useSaveView } from "../../api/saved-views.ts";
import { useApp } from "../../app/app-context.ts";
import { Button } from "../../components/button.tsx";
import { submittedText } from "../../components/form-text.ts";
import { MenuItem, Popover } from "../../components/popover.tsx";
import { TextField } from "../../components/text-field.tsx";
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
  const views = useSavedViews(savedAs).data ?? [];
  const save = useSaveView();
  const remove = useDeleteView();
  const query = writeView(list.view);
  const error = save.error ?? remove.error;
  const name = views.find((view) => view.query === query)?.name ?? words.list.views;

  return (
    <Popover button={{ variant: "quiet", icon: Bookmark, children: <span className="truncate">{name}</span> }}>
      {(close) => (
        <>
          {views.map((view) => (
            <div key={view.name} className="saved-view">
              <MenuItem
                onClick={() => {
                  list.change(parseView(view.query));
                  close();
                }}
              >
                <span className="truncate">{view.name}</span>
              </MenuItem>
              <Button
                variant="quiet"
                icon={Trash2}
                aria-label={words.list.deleteView(view.name)}
                onClick={() => remove.mutate(view)}
              />
            </div>
          ))}
          {views.length > 0 && <hr />}
          <form
            className="popover-form"
            onSubmit={(event) =>
              save.mutate({ panel: savedAs, name: submittedText(event)("name").trim(), query }, { onSuccess: close })
            }
          >
            <TextField
              label={words.list.viewName}
              hint={words.list.viewHint}
              error={error ? messageOf(error, words) : undefined}
              name="name"
              maxLength={80}
              autoComplete="off"
              required
            />
            <Button type="submit">{words.list.saveView}</Button>
          </form>
        </>
      )}
    </Popover>
  );
}
