import { type ReactNode, useState } from "react";
import { hasCode, isAbout } from "../../kit/failure.ts";
import { ErrorNotice, Notice } from "../../kit/feedback.tsx";
import { useWords } from "../../words/use-words.ts";
import { PasswordField } from "../account/account-fields.tsx";

interface ReauthenticationProps {
  readonly error: unknown;
  readonly hasPassword: boolean;
}

/**
 * Shows why a request that adds a way in was refused. If the server wants to know that the person is still there,
 * it asks for their password from then on.
 */
export function Reauthentication({ error, hasPassword }: ReauthenticationProps): ReactNode {
  const [{ account }, words] = [useWords(), useWords().security.password];
  const [asked, setAsked] = useState(false);
  const aboutPassword = isAbout(error, "password");
  if (aboutPassword && !asked) setAsked(true);
  return (
    <>
      {asked && !hasPassword && <Notice>{words.signInAgain}</Notice>}
      {asked && hasPassword && (
        <PasswordField
          label={account.currentPassword}
          hint={words.confirm}
          error={aboutPassword && !hasCode(error, "REQUIRED") ? words.wrong : undefined}
          autoFocus
        />
      )}
      {!aboutPassword && <ErrorNotice error={error} />}
    </>
  );
}
