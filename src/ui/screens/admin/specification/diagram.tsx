import { type ReactNode, useId } from "react";
import { textWidth } from "../../../kit/text-width.ts";
import { useWords } from "../../../words/use-words.ts";
import { type Arrow, type Box, type Drawing, LABEL_SIZE, LINE_HEIGHT } from "./graph.ts";
import { Scroller } from "./scroller.tsx";

/** Each points right, with its tip at 14, 5. */
const HEADS = {
  one: "M7 1.5 14 5 7 8.5z",
  many: "M7 1.5 14 5 7 8.5zM1 1.5 8 5 1 8.5z",
  part: "M1 5 7.5 1 14 5 7.5 9z",
};

export interface StyledArrow extends Arrow {
  readonly head: keyof typeof HEADS;
  readonly dashed?: boolean;
}

interface DiagramProps<B> {
  readonly title: string;
  readonly drawing: Drawing<B, StyledArrow>;
  /** Draws one box, with its corner at 0, 0. */
  readonly drawBox: (box: B) => ReactNode;
  /** The same in words, for those who cannot see it. */
  readonly sentences: readonly string[];
}

export function Diagram<B extends Box>({ title, drawing, drawBox, sentences }: DiagramProps<B>): ReactNode {
  const words = useWords().admin.specification;
  const id = useId();
  const { width, height, boxes, arrows } = drawing;
  return (
    <figure className="diagram">
      <Scroller>
        <svg role="img" aria-label={title} width={width} height={height}>
          <defs>
            {Object.entries(HEADS).map(([head, path]) => (
              <marker
                key={head}
                id={id + head}
                markerUnits="userSpaceOnUse"
                markerWidth={14}
                markerHeight={10}
                refX={13}
                refY={5}
                orient="auto"
              >
                <path d={path} />
              </marker>
            ))}
          </defs>
          {arrows.map(({ path, head, dashed }) => (
            <path
              key={path}
              className="diagram-arrow"
              d={path}
              markerEnd={`url(#${id}${head})`}
              strokeDasharray={dashed ? "4 4" : undefined}
            />
          ))}
          {arrows.flatMap(({ path, labels, labelAt }) =>
            labels.map((label, line) => (
              <Label
                key={path + label}
                text={label}
                x={labelAt.x}
                y={labelAt.y + (line - (labels.length - 1) / 2) * LINE_HEIGHT}
              />
            )),
          )}
          {boxes.map((box) => (
            <g key={box.id} transform={`translate(${box.x} ${box.y})`}>
              {drawBox(box)}
            </g>
          ))}
        </svg>
      </Scroller>
      {sentences.length > 0 && (
        <details>
          <summary>{words.asText}</summary>
          <ul>
            {[...new Set(sentences)].map((sentence) => (
              <li key={sentence}>{sentence}</li>
            ))}
          </ul>
        </details>
      )}
    </figure>
  );
}

function Label({ text, x, y }: { readonly text: string; readonly x: number; readonly y: number }): ReactNode {
  const width = textWidth(text, LABEL_SIZE) + 6;
  return (
    <g className="diagram-label">
      <rect x={x - width / 2} y={y - LINE_HEIGHT / 2 - 1} width={width} height={LINE_HEIGHT + 2} rx={4} />
      <text x={x} y={y} fontSize={LABEL_SIZE}>
        {text}
      </text>
    </g>
  );
}
