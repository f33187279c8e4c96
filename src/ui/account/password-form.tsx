import { type ReactNode, type SyntheticEvent, useState } from "react";
import { Link } from "react-router";
import { isAbout } from "../api/failure.ts";
import { useApp } from "../app/app-context.ts";
import { Button } from "../components/button.tsx";
import { submittedText } from "../components/form-text.ts";
import { TextField } from "../components/text-field.tsx";
import { PATHS } from "../navigation/paths.ts";
import { useWords } from "../words/use-words.ts";
import { CodeField, Complaint } from "./code-field.tsx";
import { useSession } from "./use-session.ts";

/** It asks for a code only once the server has said that one is needed. */
export function PasswordForm({ destination }: { readonly destination: string }): ReactNode {
  const [{ entrance }, words] = [useApp(), useWords().account];
  const session = useSession(destination);
  const [asksCode, setAsksCode] = useState(false);

  function submit(event: SyntheticEvent<HTMLFormElement>): void {
    const text = submittedText(event);
    const body = { email: text("email").trim(), password: text("password"), code: text("code") };
    session.mutate(
      { route: "sign-in", body },
      {
        onError(error) {
          if (asksCode || !isAbout(error, "code")) return;
          setAsksCode(true);
          session.reset();
        },
      },
    );
  }

  return (
    <form className="stack" onSubmit={submit}>
      <TextField
        label={words.email}
        name="email"
        inputMode="email"
        autoComplete="username"
        autoCapitalize="none"
        required
        onChange={() => setAsksCode(false)}
      />
      <TextField label={words.password} name="password" type="password" autoComplete="current-password" required />
      {asksCode && <CodeField autoFocus />}
      <Complaint error={session.error} />
      <Button type="submit" variant={entrance.singleSignOn ? "secondary" : "primary"} disabled={session.isPending}>
        {words.signIn}
      </Button>
      {entrance.mail && (
        <p className="entrance-links">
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
    </form>
  );
}
