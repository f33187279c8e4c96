import type { ReactNode } from "react";
import { Link, useLocation, useSearchParams } from "react-router";
import { localPath } from "../../protocol/accounts.ts";
import { Button } from "../components/button.tsx";
import { submittedText } from "../components/form-text.ts";
import { PATHS } from "../navigation/paths.ts";
import { securityWords } from "../words/security.ts";
import { useTranslated, useWords } from "../words/use-words.ts";
import { CodeField, Complaint } from "./code-field.tsx";
import { Entrance } from "./entrance.tsx";
import { useSession } from "./use-session.ts";

/** After single sign-on, for an account with a second factor. */
export default function SecondStepPage(): ReactNode {
  const [{ account }, words] = [useWords(), useTranslated(securityWords)];
  const token = useLocation().hash.slice(1);
  const [query] = useSearchParams();
  const session = useSession(localPath(query.get("next")));
  return (
    <Entrance title={words.totp.title}>
      <form
        className="stack"
        onSubmit={(event) =>
          session.mutate({ route: "second-step", body: { token, code: submittedText(event)("code") } })
        }
      >
        <CodeField autoFocus />
        <Complaint error={session.error} />
        <Button type="submit" variant="primary" disabled={session.isPending}>
          {account.signIn}
        </Button>
      </form>
      <p className="entrance-links">
        <Link className="link" to={PATHS.signIn}>
          {words.backToSignIn}
        </Link>
      </p>
    </Entrance>
  );
}
