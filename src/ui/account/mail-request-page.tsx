import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { askForMail, type MailPurpose } from "../api/accounts.ts";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/feedback.tsx";
import { submittedText } from "../components/form-text.ts";
import { TextField } from "../components/text-field.tsx";
import { PATHS } from "../navigation/paths.ts";
import { securityWords } from "../words/security.ts";
import { useTranslated, useWords } from "../words/use-words.ts";
import { Complaint } from "./code-field.tsx";
import { Entrance } from "./entrance.tsx";

export default function MailRequestPage({ purpose }: { readonly purpose: MailPurpose }): ReactNode {
  const [{ account }, words] = [useWords(), useTranslated(securityWords)];
  const ask = useMutation({ mutationFn: (email: string) => askForMail(purpose, email) });
  const { title, hint, sent } = words.mail[purpose];
  return (
    <Entrance title={title}>
      {ask.isSuccess ? (
        <Notice tone="green">{sent(ask.variables)}</Notice>
      ) : (
        <form className="stack" onSubmit={(event) => ask.mutate(submittedText(event)("email").trim())}>
          <p className="muted">{hint}</p>
          <TextField
            label={account.email}
            name="email"
            inputMode="email"
            autoComplete="username"
            autoCapitalize="none"
            required
          />
          <Complaint error={ask.error} />
          <Button type="submit" variant="primary" disabled={ask.isPending}>
            {words.mail.send}
          </Button>
        </form>
      )}
      <p className="entrance-links">
        <Link className="link" to={PATHS.signIn}>
          {words.backToSignIn}
        </Link>
      </p>
    </Entrance>
  );
}
