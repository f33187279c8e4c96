import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { CheckedPromise, PromisesView } from "../../../../protocol/specification.ts";
import { APP } from "../../../data/queries.ts";
import { request } from "../../../data/request.ts";
import { Badge } from "../../../kit/badge.tsx";
import { Facts } from "../../../kit/facts.tsx";
import { LoadingOrError } from "../../../kit/feedback.tsx";
import type { Tone } from "../../../kit/tone.ts";
import { useWords } from "../../../words/use-words.ts";
import { CopyField } from "../../security/copy-field.tsx";

const ASK_AGAIN_MS = 1000;
const MOST_ROWS = 24;

const TONES: Record<CheckedPromise["result"], Tone> = {
  proven: "green",
  broken: "red",
  unknown: "orange",
  checking: "grey",
  unchecked: "grey",
};

export default function PromiseList(): ReactNode {
  const words = useWords().admin.specification.promises;
  const { data, error, refetch } = useQuery({
    queryKey: [APP, "promises"],
    queryFn: () => request<PromisesView>("GET", "/specification/promises"),
    refetchInterval: ({ state }) => state.data?.promises.some(({ result }) => result === "checking") && ASK_AGAIN_MS,
  });
  if (data === undefined) return <LoadingOrError error={error} onRetry={refetch} />;
  return (
    <div className="stack">
      <p className="muted">{data.promises.length > 0 ? words.hint : words.none}</p>
      <ul className="spec-allowances spec-promises">
        {data.promises.map((promise) => (
          <PromiseItem key={promise.line} promise={promise} />
        ))}
      </ul>
    </div>
  );
}

function PromiseItem({ promise }: { readonly promise: CheckedPromise }): ReactNode {
  const words = useWords().admin.specification;
  const { line, never, entities, fields, where, result, reasons, scenario } = promise;
  return (
    <li className="stack">
      <p>
        <strong>{words.promises.title({ entities: entities.join(", "), never: never.join(", ") })}</strong>
        <span role="status">
          <Badge tone={TONES[result]}>{words.promises.results[result]}</Badge>
        </span>
      </p>
      <Facts
        facts={[
          [words.where, where === "" ? words.always : <code key="where">{where}</code>],
          [words.fields, fields.join(", ") || undefined],
        ]}
      />
      {reasons.length > 0 && <div className="spec-reasons">{reasons.join("\n")}</div>}
      {scenario !== undefined && (
        <CopyField
          label={words.promises.scenario}
          hint={words.promises.scenarioHint}
          value={scenario}
          rows={Math.min(scenario.split("\n").length, MOST_ROWS)}
        />
      )}
      <span className="muted">{words.line({ line })}</span>
    </li>
  );
}
