import { ArrowRightLeft } from "lucide-react";
import type { ReactNode } from "react";
import { useWhy } from "../../data/queries.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { titleOf } from "../../fields/values/value-text.ts";
import { messageOf } from "../../kit/failure.ts";
import { Loading } from "../../kit/feedback.tsx";
import { Menu, MenuGroup, MenuItem } from "../../kit/menu.tsx";
import { useWords } from "../../words/use-words.ts";
import type { Board, Card, Lane, Move } from "./lanes.ts";
import { planMove } from "./move-plan.ts";

interface MoveMenuProps {
  readonly board: Board;
  readonly card: Card;
  readonly lanes: readonly Lane[];
  readonly onMove: (move: Move) => void;
}

/** Does what dragging does, for keyboards, screen readers and small screens. */
export function MoveMenu(props: MoveMenuProps): ReactNode {
  const label = useWords().board.move({ card: titleOf(useDisplay(), props.board.entity, props.card.record) });
  return (
    <div className="board-card-menu" onPointerDown={(event) => event.stopPropagation()}>
      <Menu button={{ variant: "quiet", icon: ArrowRightLeft, "aria-label": label }}>
        <Destinations {...props} />
      </Menu>
    </div>
  );
}

/** The items come too late for the menu to focus the first, and it takes a frame to number them. */
function takeFocus(item: HTMLElement | null): void {
  requestAnimationFrame(() => item?.focus({ preventScroll: true }));
}

function Destinations({ board, card, lanes, onMove }: MoveMenuProps): ReactNode {
  const [common, words] = [useWords(), useWords().board];
  const { data: why, error } = useWhy(board.entity, card.record.id);
  if (!why) return error ? <MenuItem disabled>{messageOf(error, common)}</MenuItem> : <Loading />;
  const open = lanes
    .filter((lane) => lane.value !== card.lane.value)
    .map((lane) => ({ lane, plan: planMove(board, card.lane, lane, why, words) }))
    .filter(({ plan }) => plan.kind !== "closed");
  if (open.length === 0) return <MenuItem disabled>{words.nowhere}</MenuItem>;
  return (
    <MenuGroup label={words.moveTo}>
      {open.map(({ lane, plan }, index) => (
        <MenuItem
          key={lane.value}
          ref={index === 0 ? takeFocus : undefined}
          onClick={() => onMove({ ...card, to: lane })}
        >
          <span className="dot" data-tone={lane.tone} />
          {lane.label}
          {plan.kind === "act" && (
            <span className="menu-detail caption">{plan.actions.map(({ label }) => label).join(", ")}</span>
          )}
        </MenuItem>
      ))}
    </MenuGroup>
  );
}
