import { type ReactNode, useEffect, useRef, useState } from "react";
import { useDisplay } from "../../fields/values/display.ts";
import { Button } from "../../kit/button.tsx";
import { QuestionDialog } from "../../kit/dialog.tsx";
import { useWords } from "../../words/use-words.ts";
import RecordButtons from "../actions/record-buttons.tsx";
import { CardFace } from "./card-face.tsx";
import { type Board, isByState, type Lane, type Move, withMove } from "./lanes.ts";
import { MoveMenu } from "./move-menu.tsx";
import { useCardDrag } from "./use-card-drag.ts";
import { type ActionChoice, useMoves } from "./use-moves.ts";

/** With more lanes than these, empty ones fold up to make room, from the last. */
const LANES_THAT_FIT = 4;

interface BoardLanesProps {
  readonly board: Board;
  readonly lanes: readonly Lane[];
  readonly onShowMore: (lane: Lane) => void;
}

export function BoardLanes({ board, lanes: stored, onShowMore }: BoardLanesProps): ReactNode {
  const { words, formats } = useDisplay();
  const { pending, choice, perform } = useMoves(board);
  // A card can still be moved off the board, by its menu.
  const destinations = pending.reduce(withMove, stored);
  const lanes = destinations.filter(({ value }) => !board.panel.ruledOut?.includes(value));
  const surplus = Math.max(0, lanes.length - LANES_THAT_FIT);
  const folded = lanes
    .filter(({ count }) => count === 0)
    .reverse()
    .slice(0, surplus);
  const drag = useCardDrag(board, lanes, (move) => void perform(move));
  const movable = isByState(board) ? board.entity.actions.length > 0 : board.by.updatable;

  // A card that changes lanes is a new element, which would leave the keyboard at the top of the page.
  const root = useRef<HTMLDivElement>(null);
  const [lastMove, setLastMove] = useState<Move>();
  useEffect(() => {
    if (lastMove) root.current?.querySelector<HTMLElement>(`[data-card="${lastMove.record.id}"] a`)?.focus();
  }, [lastMove]);
  const moveByMenu = (move: Move): void => void perform(move).then(() => setLastMove(move));

  return (
    <>
      <div ref={root} className="board" data-drag-scroll data-dragging={drag.held ? true : undefined}>
        {lanes.map((lane, index) => (
          <section
            key={lane.value}
            className="board-lane"
            aria-label={lane.label}
            data-lane={index}
            data-folded={folded.includes(lane) || undefined}
            data-closed={drag.isClosed(lane) || undefined}
            data-over={drag.over === index || undefined}
          >
            <header className="board-lane-header">
              <span className="dot" data-tone={lane.tone} />
              <h2 className="truncate">{lane.label}</h2>
              <span className="muted numeric">{formats.count(lane.count)}</span>
            </header>
            <div className="board-lane-body">
              <ul className="board-cards">
                {lane.records.map((record) => {
                  const busy = pending.some((move) => move.record.id === record.id);
                  return (
                    <li
                      key={record.id}
                      className="board-card"
                      aria-busy={busy || undefined}
                      data-card={record.id}
                      data-held={drag.held?.record.id === record.id || undefined}
                      onPointerDown={(event) => movable && !busy && drag.press(event, { record, lane })}
                    >
                      <CardFace board={board} record={record} />
                      {!busy && <RecordButtons entity={board.entity} record={record} names={board.panel.buttons} />}
                      {movable && !busy && (
                        <MoveMenu board={board} card={{ record, lane }} lanes={destinations} onMove={moveByMenu} />
                      )}
                    </li>
                  );
                })}
              </ul>
              {lane.records.length < lane.count && (
                <Button variant="quiet" onClick={() => onShowMore(lane)}>
                  {words.common.showMore}
                </Button>
              )}
            </div>
          </section>
        ))}
      </div>
      <div ref={drag.ghost} className="board-ghost" inert>
        {drag.held && (
          <div className="board-card" style={{ width: drag.held.width }}>
            <CardFace board={board} record={drag.held.record} />
          </div>
        )}
      </div>
      {choice && <ActionChoiceDialog choice={choice} />}
    </>
  );
}

function ActionChoiceDialog({ choice: { move, actions, pick } }: { readonly choice: ActionChoice }): ReactNode {
  const words = useWords().board;
  return (
    <QuestionDialog
      title={words.whichAction({ column: move.to.label })}
      question={words.severalActions}
      onClose={() => pick()}
    >
      {actions.map((action) => (
        <Button key={action.name} data-autofocus onClick={() => pick(action)}>
          {action.label}
        </Button>
      ))}
    </QuestionDialog>
  );
}
