import { Combobox } from "@base-ui/react/combobox";
import type { ReactNode, RefObject, UIEvent } from "react";
import { Button } from "../../kit/button.tsx";
import { messageOf } from "../../kit/failure.ts";
import { POPUP_POSITION } from "../../kit/popover.tsx";
import { useWords, type Words } from "../../words/use-words.ts";
import type { PickerOption } from "./picker-options.ts";
import type { Picker } from "./use-picker.ts";

interface PickerListProps {
  readonly picker: Picker;
  readonly isEmpty: boolean;
  /** Within the control, so that screen readers come to the list next, and a modal dialog does not make it inert. */
  readonly container: RefObject<HTMLElement | null>;
}

const NEAR_END_PX = 80;

/** Without `Combobox.Popup`, which would hide the rest of the form from screen readers while it can still be used. */
export function PickerList({ picker, isEmpty, container }: PickerListProps): ReactNode {
  const words = useWords();
  function onScroll({ currentTarget: list }: UIEvent): void {
    if (list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX) picker.showMore?.();
  }

  return (
    <Combobox.Portal container={container}>
      <Combobox.Positioner
        {...POPUP_POSITION}
        className="popup-position popover picker raised"
        // The focus stays in the input.
        onMouseDown={(event) => event.preventDefault()}
      >
        <Combobox.List aria-label={words.shell.results} hidden={isEmpty} onScroll={onScroll}>
          {(option: PickerOption) => (
            <Combobox.Item key={option.id} value={option} className="menu-item">
              <span className="truncate">{option.name}</span>
              {option.detail && <small className="truncate muted">{option.detail}</small>}
            </Combobox.Item>
          )}
        </Combobox.List>
        <Combobox.Status className="picker-status">{statusOf(picker, isEmpty, words)}</Combobox.Status>
        {picker.showMore && (
          <Button variant="quiet" tabIndex={-1} onClick={picker.showMore}>
            {words.common.showMore}
          </Button>
        )}
      </Combobox.Positioner>
    </Combobox.Portal>
  );
}

function statusOf(picker: Picker, isEmpty: boolean, words: Words): string | undefined {
  if (picker.error) return messageOf(picker.error, words);
  if (!isEmpty || picker.showMore) return undefined;
  return picker.behind ? words.common.searching : words.common.noMatches;
}
