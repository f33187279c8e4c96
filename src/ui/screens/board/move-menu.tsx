import { ArrowRightLeft } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { messageOf } from "../../api/failure.ts";
import { useWhy } from "../../api/queries.ts";
import { Loading } from "../../components/feedback.tsx";
import { MenuItem, Popover } from "../../components/popover.tsx";
import { titleOf, useDisplay } from "../../values/value-text.ts";
import { boardWords } from "../../words/board.ts";
import { useTranslated, useWords } from "../../words/use-words.ts";
import type { Board, Card, Lane, Move } from "./lanes.ts";
import { wayBetween } from "./ways.ts";

interface MoveMenuProps {
  readonly board: Board;
  readonly card: Card;
  readonly lanes: readonly Lane[];
  readonly onMove: (move: Move) => void;
}

/** Does what dragging does, for keyboards, screen readers and small screens. */
export function MoveMenu({ onMove, ...props }: MoveMenuProps): ReactNode {
  const words = useTranslated(boardWords);
  const label = words.move(titleOf(useDisplay(), props.board.entity, props.card.record));
  return (
    <div className="board-card-menu" onPointerDown={(event) => event.stopPropagation()}>
      <Popover button={{ variant: "quiet", icon: ArrowRightLeft, "aria-label": label }}>
        {(close) => (
          <Destinations
            {...props}
            onMove={(move) => {
              close();
              onMove(move);
            }}
          />
        )}
      </Popover>
    </div>
  );
}

function Destinations({ board, card, lanes, onMove }: MoveMenuProps): ReactNode {
  const [common, words] = [useWords(), useTranslated(boardWords)];
  const { data: why, error } = useWhy(board.entity, card.record.id);
  const first = useRef<HTMLButtonElement>(null);
  const loaded = why !== undefined;
  useEffect(() => {
    if (loaded) first.current?.focus();
  }, [loaded]);

  if (!why) return error ? <p className="board-menu-note">{messageOf(error, common)}</p> : <Loading />;
  const open = lanes
    .filter((lane) => lane.value !== card.lane.value)
    .map((lane) => ({ lane, way: wayBetween(board, card.lane, lane, why, words) }))
    .filter(({ way }) => way.kind !== "closed");
  if (open.length === 0) return <p className="board-menu-note">{words.nowhere}</p>;
  return (
    <>
      <p className="menu-heading">{words.moveTo}</p>
      {open.map(({ lane, way }, index) => (
        <MenuItem key={lane.value} ref={index === 0 ? first : undefined} onClick={() => onMove({ ...card, to: lane })}>
          <span className="dot" data-tone={lane.tone} />
          {lane.label}
          {way.kind === "act" && (
            <span className="board-menu-action">{way.actions.map(({ label }) => label).join(", ")}</span>
          )}
        </MenuItem>
      ))}
    </>
  );
}
