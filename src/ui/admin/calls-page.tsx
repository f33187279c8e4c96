import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LoggedCall } from "../../protocol/logged-call.ts";
import { DATA } from "../api/queries.ts";
import { request } from "../api/request.ts";
import { useApp } from "../app/app-context.ts";
import { Button } from "../components/button.tsx";
import { EmptyState, ErrorState, Loading, Notice } from "../components/feedback.tsx";
import { Page } from "../components/page.tsx";
import { adminWords } from "../words/admin.ts";
import { useTranslated, useWords } from "../words/use-words.ts";
import { CallItem } from "./calls/call-item.tsx";
import "./calls/calls.css";

const CALLS_AT_A_TIME = 50;

export default function CallsPage(): ReactNode {
  const [app, common, words] = [useApp(), useWords(), useTranslated(adminWords).calls];
  return (
    <Page title={common.shell.calls} width="medium">
      <div className="stack">
        {app.demoPeople && <Notice tone="blue">{words.demo}</Notice>}
        <CallList />
      </div>
    </Page>
  );
}

function CallList(): ReactNode {
  const [{ common }, words] = [useWords(), useTranslated(adminWords).calls];
  const [limit, setLimit] = useState(CALLS_AT_A_TIME);
  const { data, error, refetch } = useQuery({
    queryKey: [DATA, "calls", limit],
    queryFn: ({ signal }) => request<{ items: LoggedCall[] }>("GET", "/calls", { query: { limit }, signal }),
    placeholderData: keepPreviousData,
  });

  if (!data) return error ? <ErrorState error={error} onRetry={refetch} /> : <Loading />;
  if (data.items.length === 0) return <EmptyState icon={Send} title={words.none} hint={words.noneHint} />;
  return (
    <>
      <ul className="card calls">
        {data.items.map((call) => (
          <CallItem key={call.id} call={call} />
        ))}
      </ul>
      {data.items.length === limit && (
        <Button onClick={() => setLimit(limit + CALLS_AT_A_TIME)}>{common.showMore}</Button>
      )}
    </>
  );
}
