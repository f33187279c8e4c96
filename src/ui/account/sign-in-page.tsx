import "./account.css";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Navigate, useSearchParams } from "react-router";
import type { DemoPerson } from "../../protocol/app.ts";
import { messageOf } from "../api/failure.ts";
import { useApp } from "../app/app-context.ts";
import { Avatar } from "../components/badge.tsx";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/feedback.tsx";
import { submittedText } from "../components/form-text.ts";
import { Markdown } from "../components/markdown.tsx";
import { useDocumentTitle } from "../components/page.tsx";
import { TextField } from "../components/text-field.tsx";
import { ENTITIES_SECTION, OpenSections } from "../home/open-sections.tsx";
import { PATHS } from "../navigation/paths.ts";
import { useWords } from "../words/use-words.ts";
import { useSession } from "./use-session.ts";

/** Only a path on this host, so that a link to the sign-in page cannot send anyone elsewhere. */
const localPath = (next: string | null): string => (next && /^\/(?![/\\])[^\s]*$/.test(next) ? next : PATHS.home);

export function SignInPage(): ReactNode {
  const app = useApp();
  const words = useWords();
  const [query] = useSearchParams();
  const destination = localPath(query.get("next"));
  useDocumentTitle(words.account.signIn);
  if (app.account) return <Navigate replace to={destination} />;

  return (
    <div className="page" data-width="narrow">
      <div className="entrance">
        <h1>{app.name}</h1>
        {app.purpose && <Markdown text={app.purpose} />}
        {app.setupPending && <Notice tone="blue">{words.account.setupPending}</Notice>}
        {!app.setupPending &&
          (app.demoPeople?.length ? (
            <DemoPicker people={app.demoPeople} destination={destination} />
          ) : (
            <PasswordForm destination={destination} />
          ))}
      </div>
      {app.open.includes(ENTITIES_SECTION) && <OpenSections />}
    </div>
  );
}

function PasswordForm({ destination }: { readonly destination: string }): ReactNode {
  const words = useWords();
  const session = useSession(destination);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        const text = submittedText(event);
        session.mutate({ route: "sign-in", body: { email: text("email").trim(), password: text("password") } });
      }}
    >
      <TextField
        label={words.account.email}
        name="email"
        inputMode="email"
        autoComplete="username"
        autoCapitalize="none"
        required
      />
      <TextField
        label={words.account.password}
        name="password"
        type="password"
        autoComplete="current-password"
        required
      />
      {session.error && <Notice>{messageOf(session.error, words)}</Notice>}
      <Button type="submit" variant="primary" disabled={session.isPending}>
        {words.account.signIn}
      </Button>
    </form>
  );
}

function DemoPicker(props: { readonly people: readonly DemoPerson[]; readonly destination: string }): ReactNode {
  const words = useWords();
  const session = useSession(props.destination);
  return (
    <section className="stack demo-picker">
      <h2>{words.account.signInAs}</h2>
      <ul className="card">
        {props.people.map(({ name, roles }) => (
          <li key={name}>
            <button type="button" onClick={() => session.mutate({ route: "demo", body: { person: name } })}>
              <Avatar name={name} />
              <strong>{name}</strong> <span className="muted truncate">{roles.join(", ")}</span>
              <ChevronRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
      {session.error && <Notice>{messageOf(session.error, words)}</Notice>}
      <p className="field-hint">{words.account.demoHint}</p>
    </section>
  );
}
