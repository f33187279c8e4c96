import { useWords } from "../../words/use-words.ts";
import "./specification/specification.css";
import { useQuery } from "@tanstack/react-query";
import { lazy, type ReactNode, Suspense } from "react";
import { useSearchParams } from "react-router";
import type { SpecificationView } from "../../../protocol/specification.ts";
import { APP } from "../../data/queries.ts";
import { request } from "../../data/request.ts";
import { Loading, LoadingOrError } from "../../kit/feedback.tsx";
import { Segments } from "../../kit/segments.tsx";
import { Page } from "../page/page.tsx";
import { RightsTable } from "./specification/rights-table.tsx";

const PART_NAMES = ["document", "entities", "states", "rights", "promises"] as const;

const PARTS = {
  document: lazy(() => import("./specification/document.tsx")),
  entities: lazy(() => import("./specification/entity-diagram.tsx")),
  states: lazy(() => import("./specification/state-diagrams.tsx")),
  rights: RightsTable,
  promises: lazy(() => import("./specification/promise-list.tsx")),
};

export default function SpecificationPage(): ReactNode {
  const [common, words] = [useWords(), useWords().admin.specification];
  const [query, setQuery] = useSearchParams();
  const part = PART_NAMES.find((name) => name === query.get("part")) ?? "document";
  const Part = PARTS[part];
  const { data, error, refetch } = useQuery({
    queryKey: [APP, "specification"],
    queryFn: () => request<SpecificationView>("GET", "/specification"),
  });
  const chooser = (
    <Segments
      label={words.part}
      options={PART_NAMES.map((value) => ({ value, label: words.parts[value] }))}
      value={part}
      onChange={(value) => setQuery({ part: value }, { replace: true })}
    />
  );
  return (
    <Page title={common.shell.specification} actions={chooser}>
      {data ? (
        <Suspense fallback={<Loading />}>
          <Part specification={data} />
        </Suspense>
      ) : (
        <LoadingOrError error={error} onRetry={refetch} />
      )}
    </Page>
  );
}
