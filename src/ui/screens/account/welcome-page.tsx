import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useLocation } from "react-router";
import type { WelcomeView } from "../../../protocol/accounts.ts";
import { readWelcome } from "../../data/accounts.ts";
import { useApp } from "../../data/app-context.ts";
import { PATHS } from "../../data/paths.ts";
import { APP } from "../../data/queries.ts";
import { useChangeSession } from "../../data/session.ts";
import { ButtonLink } from "../../kit/button.tsx";
import { isAbout } from "../../kit/failure.ts";
import { LoadingOrError } from "../../kit/feedback.tsx";
import { TextField } from "../../kit/inputs.tsx";
import { type FormText, SimpleForm } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";
import { AddedFields, addedValues, CodeField, NewPasswordField, renderCodeError } from "./account-fields.tsx";
import { AuthPage } from "./auth-page.tsx";

/** Where the links for an invitation, a reset and a sign-up lead. */
export default function WelcomePage(): ReactNode {
  const token = useLocation().hash.slice(1);
  const { data, error, refetch } = useQuery({
    // Under this key it outlasts the sign-in, and is not asked for again in the moment before the page is left.
    queryKey: [APP, "welcome", token],
    queryFn: () => readWelcome(token),
    staleTime: "static",
    gcTime: 0,
  });
  if (data) return <WelcomeForm key={token} token={token} view={data} />;
  if (isAbout(error, "token")) return <ExpiredLink />;
  return (
    <div className="page stack">
      <LoadingOrError error={error} onRetry={refetch} />
    </div>
  );
}

function ExpiredLink(): ReactNode {
  const [{ entrance }, words] = [useApp(), useWords().security];
  return (
    <AuthPage title={words.welcome.voidTitle}>
      <p className="muted">{words.welcome.voidHint}</p>
      <ButtonLink to={entrance.mail ? PATHS.reset : PATHS.signIn}>
        {entrance.mail ? words.welcome.askAgain : words.backToSignIn}
      </ButtonLink>
    </AuthPage>
  );
}

function WelcomeForm({ token, view }: { readonly token: string; readonly view: WelcomeView }): ReactNode {
  const [{ account }, words] = [useWords(), useWords().security.welcome];
  const changeSession = useChangeSession(PATHS.home);

  function submit(text: FormText): Promise<void> {
    const values = addedValues(view.fields, text);
    const body = { token, password: text("password"), code: text("code"), name: text("name"), values };
    return changeSession({ route: "welcome", body });
  }

  return (
    <AuthPage title={words.titles[view.purpose]}>
      <SimpleForm submitLabel={words.submit} submit={submit} renderError={renderCodeError}>
        <TextField label={account.email} value={view.email} autoComplete="username" readOnly />
        {view.purpose === "sign-up" && <TextField label={account.name} name="name" autoComplete="name" required />}
        <AddedFields fields={view.fields} />
        <NewPasswordField label={view.purpose === "reset" ? account.newPassword : account.password} />
        {view.needs_code && <CodeField />}
      </SimpleForm>
    </AuthPage>
  );
}
