import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import type { Choices } from "../../../../protocol/wire.ts";
import { useDebounced } from "../../../components/use-debounced.ts";
import type { ControlProps } from "./control-props.ts";

export interface Picker {
  readonly open: boolean;
  /** What has been typed since it opened. */
  readonly search: string | undefined;
  readonly choices: Choices | undefined;
  /** The choices are not yet those for the search. */
  readonly behind: boolean;
  readonly error: unknown;
  show(): void;
  type(text: string): void;
  close(): void;
}

/** The choices are fetched anew at each opening, since other fields of the form may limit them. */
export function usePicker(findChoices: ControlProps["findChoices"]): Picker {
  const [state, setState] = useState<{ open: boolean; openings: number; search?: string }>({
    open: false,
    openings: 0,
  });
  const wanted = state.search?.trim() ?? "";
  const q = useDebounced(wanted, 120);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ["choices", useId(), state.openings, q],
    queryFn: ({ signal }) => findChoices(q, signal),
    enabled: state.open,
    gcTime: 0,
    placeholderData: keepPreviousData,
  });
  const opened = (search?: string): void =>
    setState((before) => ({
      open: true,
      openings: before.openings + Number(!before.open),
      search: search ?? before.search,
    }));

  return {
    open: state.open,
    search: state.search,
    choices: data,
    behind: data === undefined || isPlaceholderData || q !== wanted,
    error,
    show: () => opened(),
    type: opened,
    close: () => setState(({ openings }) => ({ open: false, openings })),
  };
}
