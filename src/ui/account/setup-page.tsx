import type { ReactNode } from "react";
import { useLocation } from "react-router";
import { messageOf } from "../api/failure.ts";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/feedback.tsx";
import { submittedText } from "../components/form-text.ts";
import { TextField } from "../components/text-field.tsx";
import { PATHS } from "../navigation/paths.ts";
import { useWords } from "../words/use-words.ts";
import { Entrance } from "./entrance.tsx";
import { NewPasswordField } from "./password-dialog.tsx";
import { useSession } from "./use-session.ts";

/** The one-time token is the link's fragment, which no server or log is sent. */
export function SetupPage(): ReactNode {
  const words = useWords();
  const token = useLocation().hash.slice(1);
  const session = useSession(PATHS.home);
  return (
    <Entrance title={words.account.setupTitle}>
      <p className="muted">{token ? words.account.setupHint : words.account.setupPending}</p>
      {token && (
        <form
          className="stack"
          onSubmit={(event) => {
            const text = submittedText(event);
            const body = { token, name: text("name"), email: text("email").trim(), password: text("password") };
            session.mutate({ route: "setup", body });
          }}
        >
          <TextField label={words.account.name} name="name" autoComplete="name" required />
          <TextField label={words.account.email} name="email" inputMode="email" autoComplete="username" required />
          <NewPasswordField label={words.account.password} />
          {session.error && <Notice>{messageOf(session.error, words)}</Notice>}
          <Button type="submit" variant="primary" disabled={session.isPending}>
            {words.account.createAccount}
          </Button>
        </form>
      )}
    </Entrance>
  );
}
