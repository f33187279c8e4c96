import { type ReactNode, useMemo } from "react";
import type { EntityOutline, SpecificationView } from "../../../../protocol/specification.ts";
import { textWidth } from "../../../kit/text-width.ts";
import { useWords } from "../../../words/use-words.ts";
import { Diagram, type StyledArrow } from "./diagram.tsx";
import { type Box, drawGraph, merged } from "./graph.ts";

const MOST_LINES = 6;
const HEAD = 32;
const LINE = 18;
const PADDING = 12;
const [NAME_SIZE, FIELD_SIZE] = [13, 12];

interface EntityBox extends Box {
  readonly label: string;
  readonly lines: readonly string[];
}

export default function EntityDiagram({ specification }: { readonly specification: SpecificationView }): ReactNode {
  const words = useWords().admin.specification;
  const { entities } = specification;
  const drawing = useMemo(() => {
    const boxes = entities.map((entity) => boxOf(entity, (count) => words.moreFields({ count })));
    return drawGraph(boxes, merged(entities.flatMap((entity) => arrowsOf(entity, entities))), "BT");
  }, [entities, words]);
  const labelOf = (name: string): string => entities.find((entity) => entity.name === name)?.label ?? name;
  const sentences = entities.flatMap(({ label, references }) =>
    references.map((reference) =>
      words.pointsTo({ from: label, field: reference.label, to: labelOf(reference.target) }),
    ),
  );
  return (
    <div className="stack">
      <p className="muted">{words.entitiesHint}</p>
      <Diagram title={words.parts.entities} drawing={drawing} drawBox={drawEntity} sentences={sentences} />
    </div>
  );
}

function boxOf({ name, label, fields }: EntityOutline, more: (count: number) => string): EntityBox {
  const kept = fields.slice(0, MOST_LINES - 1);
  const lines = fields.length > MOST_LINES ? [...kept, more(fields.length - kept.length)] : fields;
  const widest = Math.max(88, textWidth(label, NAME_SIZE, 600), ...lines.map((line) => textWidth(line, FIELD_SIZE)));
  const height = HEAD + (lines.length > 0 ? lines.length * LINE + PADDING : 0);
  return { id: name, label, lines, width: widest + 2 * PADDING, height };
}

/** An arrow needs no label if it is the only one to its target, and is named after that. */
function arrowsOf({ name, references }: EntityOutline, all: readonly EntityOutline[]): StyledArrow[] {
  return references.map(({ label, target, kind }) => {
    const only = references.filter((other) => other.target === target).length === 1;
    const obvious = only && all.some((entity) => entity.name === target && entity.label === label);
    return { from: name, to: target, labels: obvious ? [] : [label], head: kind };
  });
}

function drawEntity({ label, lines, width, height }: EntityBox): ReactNode {
  return (
    <g className="diagram-entity">
      <rect width={width} height={height} rx={8} />
      <text className="diagram-entity-name" x={PADDING} y={HEAD / 2} fontSize={NAME_SIZE}>
        {label}
      </text>
      {lines.length > 0 && <line x2={width} y1={HEAD} y2={HEAD} />}
      {lines.map((line, index) => (
        <text key={line} x={PADDING} y={HEAD + PADDING / 2 + (index + 0.5) * LINE} fontSize={FIELD_SIZE}>
          {line}
        </text>
      ))}
    </g>
  );
}
