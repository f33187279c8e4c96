import { useQuery } from "@tanstack/react-query";
import { type PointerEvent, useRef, useState } from "react";
import { DATA } from "../../data/queries.ts";
import { readWhy } from "../../data/records.ts";
import { type Point, useDrag } from "../../kit/use-drag.ts";
import { useWords } from "../../words/use-words.ts";
import type { Board, Card, Lane, Move } from "./lanes.ts";
import { planMove } from "./move-plan.ts";

export function useCardDrag(board: Board, lanes: readonly Lane[], onDrop: (move: Move) => void) {
  const words = useWords().board;
  const startDrag = useDrag();
  // The copy of the card that follows the pointer.
  const ghost = useRef<HTMLDivElement>(null);
  const [held, setHeld] = useState<Card & { readonly width: number }>();
  // The index of the lane under the pointer.
  const [over, setOver] = useState<number>();
  const { data: why } = useQuery({
    queryKey: [DATA, board.entity.name, "why", held?.record.id],
    queryFn: () => readWhy(board.entity, held?.record.id ?? 0),
    enabled: held !== undefined,
  });

  function press(event: PointerEvent, card: Card): void {
    const { left, top, width } = event.currentTarget.getBoundingClientRect();
    const grip = { x: event.clientX - left, y: event.clientY - top };
    const lifted = { ...card, width };
    const root = event.currentTarget.closest(".board");
    startDrag(event, {
      move(point) {
        // Set directly, since drawing every card again for each movement would stutter.
        ghost.current?.style.setProperty("translate", `${point.x - grip.x}px ${point.y - grip.y}px`);
        setHeld(lifted);
        setOver(laneAt(root, point));
      },
      drop(point) {
        const to = lanes[laneAt(root, point) ?? -1];
        if (to && to.value !== card.lane.value) onDrop({ ...card, to });
      },
      end() {
        setHeld(undefined);
        setOver(undefined);
      },
    });
  }

  function isClosed(lane: Lane): boolean {
    if (!held || !why || lane.value === held.lane.value) return false;
    return planMove(board, held.lane, lane, why, words).kind === "closed";
  }

  return { held, over, ghost, isClosed, press };
}

function laneAt(board: Element | null, { x, y }: Point): number | undefined {
  const lane = document.elementFromPoint(x, y)?.closest<HTMLElement>("[data-lane]");
  return lane && board?.contains(lane) ? Number(lane.dataset.lane) : undefined;
}
