import { useWords } from "../../words/use-words.ts";
import "./account.css";
import { useMutation } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { useState } from "react";
import { Link, Navigate, useSearchParams } from "react-router";
import type { DemoPerson } from "../../../protocol/app.ts";
import { localPath, SINGLE_SIGN_ON_FAILURES } from "../../../protocol/sign-in.ts";
import { useApp } from "../../data/app-context.ts";
import { PATHS } from "../../data/paths.ts";
import { useChangeSession } from "../../data/session.ts";
import { useDisplay } from "../../fields/values/display.ts";
import { Avatar } from "../../kit/badge.tsx";
import { isAbout } from "../../kit/failure.ts";
import { ErrorNotice, Notice } from "../../kit/feedback.tsx";
import { Markdown } from "../../kit/markdown.tsx";
import { type FormText, SimpleForm } from "../../kit/simple-form.tsx";
import { ENTITIES_SECTION, OpenSections } from "../home/open-sections.tsx";
import { useDocumentTitle } from "../page/page.tsx";
import { CodeField, EmailField, PasswordField, renderCodeError } from "./account-fields.tsx";

export function SignInPage(): ReactNode {
  const { app, words } = useDisplay();
  const [query] = useSearchParams();
  const destination = localPath(query.get("next"));
  useDocumentTitle(words.account.signIn);
  if (app.account) return <Navigate replace to={destination} />;

  return (
    <div className="page stack" data-width="narrow">
      <div className="auth stack">
        <h1>{app.name}</h1>
        {app.purpose && <Markdown text={app.purpose} />}
        {app.setupPending && <Notice tone="blue">{words.account.setupPending}</Notice>}
        {!app.setupPending &&
          (app.demoPeople?.length ? (
            <DemoPicker people={app.demoPeople} destination={destination} />
          ) : (
            <>
              <SingleSignOn destination={destination} />
              <PasswordForm destination={destination} />
            </>
          ))}
      </div>
      {app.open.includes(ENTITIES_SECTION) && <OpenSections />}
    </div>
  );
}

function SingleSignOn({ destination }: { readonly destination: string }): ReactNode {
  const [{ singleSignOn }, words] = [useApp().entrance, useWords().account];
  const [query] = useSearchParams();
  if (singleSignOn === null) return null;
  const failure = SINGLE_SIGN_ON_FAILURES.find((known) => known === query.get("sso"));
  return (
    <>
      {failure && <Notice>{words.singleSignOnFailures[failure]}</Notice>}
      <a className="button" data-variant="primary" href={`${singleSignOn.url}?next=${encodeURIComponent(destination)}`}>
        {singleSignOn.label ? words.continueWith({ provider: singleSignOn.label }) : words.continueWithSingleSignOn}
      </a>
      <p className="auth-or">{words.or}</p>
    </>
  );
}

function DemoPicker(props: { readonly people: readonly DemoPerson[]; readonly destination: string }): ReactNode {
  const { words } = useDisplay();
  const { mutate, error } = useMutation({ mutationFn: useChangeSession(props.destination) });
  return (
    <section className="stack demo-picker">
      <h2>{words.account.signInAs}</h2>
      <ul className="card divided">
        {props.people.map(({ name, roles }) => (
          <li key={name}>
            <button
              type="button"
              className="hoverable"
              onClick={() => mutate({ route: "demo", body: { person: name } })}
            >
              <DemoPersonLabel name={name} roles={roles} />
              <ChevronRight aria-hidden />
            </button>
          </li>
        ))}
      </ul>
      <ErrorNotice error={error} />
      <p className="caption">{words.account.demoHint}</p>
    </section>
  );
}

/** It asks for a code only once the server has said that one is needed. */
function PasswordForm({ destination }: { readonly destination: string }): ReactNode {
  const [{ entrance }, words] = [useApp(), useWords().account];
  const changeSession = useChangeSession(destination);
  const [asksCode, setAsksCode] = useState(false);

  async function submit(text: FormText): Promise<void> {
    const body = { email: text("email").trim(), password: text("password"), code: text("code") };
    try {
      await changeSession({ route: "sign-in", body });
    } catch (error) {
      if (asksCode || !isAbout(error, "code")) throw error;
      setAsksCode(true);
    }
  }

  return (
    <>
      <SimpleForm
        submitLabel={words.signIn}
        variant={entrance.singleSignOn ? "secondary" : "primary"}
        submit={submit}
        renderError={renderCodeError}
      >
        <EmailField onChange={() => setAsksCode(false)} />
        <PasswordField label={words.password} />
        {asksCode && <CodeField autoFocus />}
      </SimpleForm>
      {entrance.mail && (
        <p className="auth-links">
          <Link className="link" to={PATHS.reset}>
            {words.forgotPassword}
          </Link>
          {entrance.signUp && (
            <Link className="link" to={PATHS.signUp}>
              {words.signUp}
            </Link>
          )}
        </p>
      )}
    </>
  );
}

export const DemoPersonLabel = ({ name, roles }: DemoPerson): ReactNode => (
  <>
    <Avatar name={name} />
    <strong className="demo-name">{name}</strong> <span className="muted truncate">{roles.join(", ")}</span>
  </>
);
