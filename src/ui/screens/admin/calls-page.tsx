import { useWords } from "../../words/use-words.ts";
import "./calls/calls.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { AlarmClock, CircleCheck, Send } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LoggedCall, LoggedTimer } from "../../../protocol/logged-call.ts";
import { useApp } from "../../data/app-context.ts";
import { DATA } from "../../data/queries.ts";
import { request } from "../../data/request.ts";
import { Button } from "../../kit/button.tsx";
import { EmptyState, LoadingOrError, Notice } from "../../kit/feedback.tsx";
import { Segments } from "../../kit/segments.tsx";
import { Page } from "../page/page.tsx";
import { CallItem, TimerItem } from "./calls/call-item.tsx";

const AT_A_TIME = 50;
/** An attempt changes no record, so no live update tells of it. */
const REFRESH_MS = 5000;

const TABS = ["all", "open", "timers"] as const;

type Tab = (typeof TABS)[number];

export default function CallsPage(): ReactNode {
  const [app, common, words] = [useApp(), useWords(), useWords().admin.calls];
  const [tab, setTab] = useState<Tab>("all");
  return (
    <Page title={common.shell.calls} width="medium">
      <div className="stack">
        {app.demoPeople && <Notice tone="blue">{words.demo}</Notice>}
        <div>
          <Segments
            label={words.show}
            value={tab}
            options={TABS.map((value) => ({ value, label: words.tabs[value] }))}
            onChange={setTab}
          />
        </div>
        <Queue key={tab} tab={tab} />
      </div>
    </Page>
  );
}

function Queue({ tab }: { readonly tab: Tab }): ReactNode {
  const [{ common }, words] = [useWords(), useWords().admin.calls];
  const [limit, setLimit] = useState(AT_A_TIME);
  const query = { limit, status: tab === "open" ? tab : undefined };
  const { data, error, refetch } = useQuery({
    queryKey: [DATA, "calls", tab, limit],
    queryFn: ({ signal }) =>
      request<{ items: (LoggedCall | LoggedTimer)[] }>("GET", tab === "timers" ? "/timers" : "/calls", {
        query,
        signal,
      }),
    placeholderData: keepPreviousData,
    refetchInterval: REFRESH_MS,
  });

  if (!data) return <LoadingOrError error={error} onRetry={refetch} />;
  if (data.items.length === 0) {
    if (tab === "timers") return <EmptyState icon={AlarmClock} title={words.noTimers} />;
    if (tab === "open") return <EmptyState icon={CircleCheck} title={words.noneOpen} />;
    return <EmptyState icon={Send} title={words.none} hint={words.noneHint} />;
  }
  return (
    <>
      <ul className="card calls divided">
        {data.items.map((item) =>
          "kind" in item ? <CallItem key={item.id} call={item} /> : <TimerItem key={item.id} timer={item} />,
        )}
      </ul>
      {data.items.length === limit && <Button onClick={() => setLimit(limit + AT_A_TIME)}>{common.showMore}</Button>}
    </>
  );
}
