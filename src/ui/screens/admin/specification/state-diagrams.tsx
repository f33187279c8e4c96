import { Workflow } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { StateView } from "../../../../protocol/app.ts";
import type { EntityOutline, SpecificationView } from "../../../../protocol/specification.ts";
import { EmptyState } from "../../../kit/feedback.tsx";
import { textWidth } from "../../../kit/text-width.ts";
import { toneOfState } from "../../../kit/tone.ts";
import { useWords } from "../../../words/use-words.ts";
import { Diagram, type StyledArrow } from "./diagram.tsx";
import { type Box, type Drawing, drawGraph, merged } from "./graph.ts";

/** No state has this name. */
const START = "";
const NAME_SIZE = 13;

interface StateBox extends Box {
  readonly state?: StateView;
}

export default function StateDiagrams({ specification }: { readonly specification: SpecificationView }): ReactNode {
  const words = useWords().admin.specification;
  const entities = specification.entities.filter(({ states }) => states.length > 0);
  if (entities.length === 0) return <EmptyState icon={Workflow} title={words.noStates} />;
  return (
    <div className="stack">
      <p className="muted">{words.statesHint}</p>
      {entities.map((entity) => (
        <StateDiagram key={entity.name} entity={entity} />
      ))}
    </div>
  );
}

function StateDiagram({ entity }: { readonly entity: EntityOutline }): ReactNode {
  const words = useWords().admin.specification;
  const drawing = useMemo(() => drawStates(entity), [entity]);
  const labelOf = (name: string): string => entity.states.find((state) => state.name === name)?.label ?? name;
  const sentences = entity.moves.map(({ from, to, label }) =>
    from === undefined
      ? words.startsIn({ state: labelOf(to) })
      : words.leads({ action: label, from: labelOf(from), to: labelOf(to) }),
  );
  return (
    <section className="spec-section stack">
      <h2>{entity.label}</h2>
      <Diagram
        title={`${words.parts.states}: ${entity.label}`}
        drawing={drawing}
        sentences={sentences}
        drawBox={({ state, width, height }) =>
          state ? (
            <g className="diagram-state" data-tone={toneOfState(entity, state.name)}>
              <rect width={width} height={height} rx={9} />
              {state.final && <rect x={3} y={3} width={width - 6} height={height - 6} rx={6} />}
              <text x={width / 2} y={height / 2} fontSize={NAME_SIZE}>
                {state.label}
              </text>
            </g>
          ) : (
            <circle className="diagram-start" cx={width / 2} cy={height / 2} r={width / 2} />
          )
        }
      />
    </section>
  );
}

function drawStates({ states, moves }: EntityOutline): Drawing<StateBox, StyledArrow> {
  const start = moves.some(({ from }) => from === undefined) ? [{ id: START, width: 10, height: 10 }] : [];
  const boxes = states.map((state) => ({
    id: state.name,
    state,
    width: textWidth(state.label, NAME_SIZE, 500) + 36,
    height: 36,
  }));
  const arrows = moves.map(
    ({ from = START, to, label, automatic }): StyledArrow => ({
      from,
      to,
      labels: from === START ? [] : [label],
      head: "one",
      dashed: automatic,
    }),
  );
  return drawGraph<StateBox, StyledArrow>([...start, ...boxes], merged(arrows), "TB");
}
