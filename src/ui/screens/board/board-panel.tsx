import { useWords } from "../../words/use-words.ts";
import "./board.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Columns3, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { fieldOf } from "../../../protocol/field-path.ts";
import { DATA } from "../../data/queries.ts";
import { canBeSearched } from "../../fields/values/column.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { EmptyState, Loading, LoadingOrError } from "../../kit/feedback.tsx";
import { SearchField } from "../../kit/search-field.tsx";
import { useDebounced } from "../../kit/use-debounced.ts";
import type { PanelProps } from "../page/panel-props.ts";
import { BoardLanes } from "./board-lanes.tsx";
import { cardColumns } from "./card-face.tsx";
import { type Board, CARDS_AT_A_TIME, type Lane, type LaneQuery, loadLanes } from "./lanes.ts";

export default function BoardPanel({ panel, shows, entity, alone }: PanelProps<"board">): ReactNode {
  const { app } = useDisplay();
  const words = useWords().board;
  const [typed, setTyped] = useState("");
  const q = useDebounced(typed.trim(), 200);
  const by = fieldOf(entity, shows.by);
  if (by === undefined) return null;
  return (
    <div className="board-panel stack" data-alone={alone || undefined}>
      {canBeSearched(entity) && (
        <div className="row">
          <SearchField label={words.search} value={typed} onChange={setTyped} />
        </div>
      )}
      <Content key={panel.id} board={{ entity, panel, by, columns: cardColumns(app, entity, panel, by) }} q={q} />
    </div>
  );
}

function Content({ board, q }: { readonly board: Board; readonly q: string }): ReactNode {
  const [display, words] = [useDisplay(), useWords().board];
  const [wanted, setWanted] = useState<LaneQuery["wanted"]>([]);
  const { data, error, refetch, isPlaceholderData } = useQuery({
    queryKey: [DATA, board.entity.name, "board", board.panel.scope, q, wanted],
    queryFn: ({ signal }) => loadLanes(board, { q, wanted }, display, signal),
    placeholderData: keepPreviousData,
  });
  const showMore = ({ value, records }: Lane): void =>
    setWanted([...new Map(wanted).set(value, records.length + CARDS_AT_A_TIME)]);

  if (!data) return <LoadingOrError error={error} onRetry={refetch} />;
  if (data.every(({ count }) => count === 0)) {
    if (isPlaceholderData) return <Loading />;
    const isNarrowed = q !== "" || board.panel.filters.length > 0;
    return (
      <div className="card">
        <EmptyState icon={isNarrowed ? SearchX : Columns3} title={isNarrowed ? words.noMatch : words.empty} />
      </div>
    );
  }
  return <BoardLanes board={board} lanes={data} onShowMore={showMore} />;
}
