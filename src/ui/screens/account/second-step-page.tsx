import type { ReactNode } from "react";
import { useLocation, useSearchParams } from "react-router";
import { localPath } from "../../../protocol/sign-in.ts";
import { useChangeSession } from "../../data/session.ts";
import { SimpleForm } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";
import { CodeField, renderCodeError } from "./account-fields.tsx";
import { AuthPage } from "./auth-page.tsx";

/** After single sign-on, for an account with a second factor. */
export default function SecondStepPage(): ReactNode {
  const [{ account }, words] = [useWords(), useWords().security];
  const token = useLocation().hash.slice(1);
  const [query] = useSearchParams();
  const changeSession = useChangeSession(localPath(query.get("next")));
  return (
    <AuthPage back={words.backToSignIn} title={words.totp.title}>
      <SimpleForm
        submitLabel={account.signIn}
        submit={(text) => changeSession({ route: "second-step", body: { token, code: text("code") } })}
        renderError={renderCodeError}
      >
        <CodeField autoFocus />
      </SimpleForm>
    </AuthPage>
  );
}
