import { Autocomplete } from "@base-ui/react/autocomplete";
import { useQueries } from "@tanstack/react-query";
import { FileText, Play, Search } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { hasAllWords } from "../../expr/simplified.ts";
import type { EntityView } from "../../protocol/app.ts";
import { listPath, recordPath } from "../data/paths.ts";
import { DATA, refreshData } from "../data/queries.ts";
import { listRecords } from "../data/records.ts";
import { canBeSearched } from "../fields/values/column.ts";
import { useDisplay } from "../fields/values/display.ts";
import { namingFields, serialOf, titleOf } from "../fields/values/value-text.ts";
import { Button } from "../kit/button.tsx";
import { messageOf } from "../kit/failure.ts";
import { Notice } from "../kit/feedback.tsx";
import { useDebounced } from "../kit/use-debounced.ts";
import { useApplicationActions } from "../screens/actions/application-actions.tsx";
import { useWords } from "../words/use-words.ts";
import { type Destination, useDestinations } from "./destinations.ts";

interface CommandSearchProps {
  readonly input: Autocomplete.Input.Props;
  readonly text: string;
  readonly onType: (text: string) => void;
  readonly onClose: () => void;
}

export default function CommandSearch({ input, text, onType, onClose }: CommandSearchProps): ReactNode {
  const [words, navigate] = [useWords(), useNavigate()];
  const { commands, searching, error } = useCommands(text);

  function run(command: Command): void {
    onClose();
    if (command.run) command.run();
    else void navigate(command.path);
  }

  return (
    <Autocomplete.Root
      inline
      open
      mode="none"
      autoHighlight="always"
      keepHighlight
      items={commands}
      value={text}
      onValueChange={(typed, { reason }) => reason === "input-change" && onType(typed)}
    >
      <Autocomplete.Input {...input} onKeyDown={({ key }) => key === "Escape" && onClose()} />
      <Autocomplete.List aria-label={words.shell.results} hidden={commands.length === 0}>
        {(command: Command) => (
          <Autocomplete.Item key={command.path} value={command} className="menu-item" onClick={() => run(command)}>
            <command.icon aria-hidden />
            <span className="truncate">{command.label}</span>
            {command.detail && <span className="menu-detail caption">{command.detail}</span>}
          </Autocomplete.Item>
        )}
      </Autocomplete.List>
      {error && (
        <div className="palette-failure">
          <Notice>
            {words.shell.searchFailed} {messageOf(error, words)}
          </Notice>
          <Button onClick={() => void refreshData()}>{words.common.tryAgain}</Button>
        </div>
      )}
      <Autocomplete.Status className="palette-status">
        {commands.length === 0 && !error && (searching ? words.common.searching : words.common.noMatches)}
      </Autocomplete.Status>
    </Autocomplete.Root>
  );
}

interface Command extends Destination {
  readonly detail?: string;
  /** For an action, whose `path` only tells it from the others. */
  readonly run?: () => void;
}

const HITS_PER_ENTITY = 5;

/** Counting all the records that have a common word would keep the first ones waiting. */
const MOST_COUNTED = 20;

const isSearchable = (entity: EntityView): boolean => entity.browsable && canBeSearched(entity);

/** The pages whose names or menus hold the text, then the records of every readable entity that a search for it finds. */
function useCommands(text: string) {
  const display = useDisplay();
  const { app, words, formats } = display;
  const typed = text.trim();
  const q = useDebounced(typed, 150);

  const searches = useQueries({
    queries: (q === "" ? [] : app.entities.filter(isSearchable)).map((entity) => ({
      queryKey: [DATA, entity.name, "search", q],
      queryFn: async ({ signal }: { signal: AbortSignal }): Promise<Command[]> => {
        const { items, next } = await listRecords(
          entity,
          { q, fields: namingFields(entity), limit: Math.min(MOST_COUNTED, app.maxPage) },
          signal,
        );
        const hits = items.slice(0, HITS_PER_ENTITY).map((record) => ({
          label: titleOf(display, entity, record),
          detail: [entity.label, serialOf(entity, record)].filter(Boolean).join(" "),
          path: recordPath(app, entity, record.id),
          icon: FileText,
        }));
        if (next === null && items.length === hits.length) return hits;
        const label = words.shell.allMatches({ count: formats.count(items.length) + (next === null ? "" : "+") });
        return [...hits, { label, detail: entity.plural, path: listPath(entity, { q }), icon: Search }];
      },
    })),
  });

  const { home, pages, creations, lists, admin } = useDestinations();
  const labelledPages = pages.map((page) => ({ ...page, detail: page.menu }));
  const labelledLists = lists.map((list) => ({ ...list, detail: words.shell.allRecords }));
  const actions = useApplicationActions().map(({ name, label, run }) => ({ label, run, path: `#${name}`, icon: Play }));
  const places: Command[] = [home, ...labelledPages, ...creations, ...actions, ...labelledLists, ...admin];
  return {
    commands: [
      ...places.filter(({ label, menu = "" }) => hasAllWords(`${label} ${menu}`, typed)),
      ...(q === typed ? searches.flatMap((search) => search.data ?? []) : []),
    ],
    searching: q !== typed || searches.some((search) => search.isPending),
    // Of a search that failed, whose records are therefore missing.
    error: q === typed ? searches.find((search) => search.isError)?.error : undefined,
  };
}
