import { useWords } from "../../words/use-words.ts";
import "./accounts/accounts.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plus, SearchX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { USER } from "../../../expr/tree.ts";
import type { EntityView } from "../../../protocol/app.ts";
import { entityNamedIn } from "../../../protocol/field-path.ts";
import { useApp } from "../../data/app-context.ts";
import { DATA } from "../../data/queries.ts";
import { listFirst } from "../../data/records.ts";
import { Button } from "../../kit/button.tsx";
import { EmptyState, LoadingOrError } from "../../kit/feedback.tsx";
import { SearchField } from "../../kit/search-field.tsx";
import { useDebounced } from "../../kit/use-debounced.ts";
import { Page } from "../page/page.tsx";
import { InviteDialog } from "./accounts/access-dialogs.tsx";
import { ACCOUNT_FIELDS, accountOf, type ManagedAccount } from "./accounts/account.ts";
import { NewAccountDialog } from "./accounts/account-forms.tsx";
import { AccountRow } from "./accounts/account-row.tsx";
import { useActivity } from "./accounts/use-activity.ts";

const ACCOUNTS_AT_A_TIME = 50;

export default function AccountsPage(): ReactNode {
  const user = entityNamedIn(useApp().entities, USER);
  const [common, words] = [useWords(), useWords().admin.accounts];
  const [typed, setTyped] = useState("");
  const q = useDebounced(typed.trim(), 200);
  if (user === undefined) return null;
  return (
    <Page title={common.shell.accounts} width="narrow" actions={<NewAccount user={user} />}>
      <div className="accounts stack">
        <div className="row">
          <SearchField label={words.search} value={typed} onChange={setTyped} />
        </div>
        <AccountList user={user} q={q} />
      </div>
    </Page>
  );
}

function NewAccount({ user }: { readonly user: EntityView }): ReactNode {
  const words = useWords().admin.accounts;
  const [open, setOpen] = useState(false);
  const [invitee, setInvitee] = useState<ManagedAccount>();
  return (
    <>
      <Button variant="primary" icon={Plus} onClick={() => setOpen(true)}>
        {words.create}
      </Button>
      {open && <NewAccountDialog user={user} onClose={() => setOpen(false)} onSavedWithoutPassword={setInvitee} />}
      {invitee && <InviteDialog account={invitee} onClose={() => setInvitee(undefined)} />}
    </>
  );
}

function AccountList({ user, q }: { readonly user: EntityView; readonly q: string }): ReactNode {
  const [app, { common }, words] = [useApp(), useWords(), useWords().admin.accounts];
  const [wanted, setWanted] = useState(ACCOUNTS_AT_A_TIME);
  const query = { q, fields: [...ACCOUNT_FIELDS, "version"], sort: ["name", "email"] };
  const { data, error, refetch } = useQuery({
    queryKey: [DATA, user.name, "accounts", q, wanted],
    queryFn: ({ signal }) => listFirst(app, user, query, wanted, signal),
    placeholderData: keepPreviousData,
  });
  const activity = useActivity(data?.items.map(({ id }) => id) ?? []);

  if (!data) return <LoadingOrError error={error} onRetry={refetch} />;
  if (data.items.length === 0) return <EmptyState icon={SearchX} title={words.noMatch} />;
  return (
    <>
      <ul className="card divided">
        {data.items.map((record) => (
          <AccountRow key={record.id} user={user} account={accountOf(record)} activity={activity.get(record.id)} />
        ))}
      </ul>
      {data.more && <Button onClick={() => setWanted(wanted + ACCOUNTS_AT_A_TIME)}>{common.showMore}</Button>}
    </>
  );
}
