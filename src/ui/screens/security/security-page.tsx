import { useWords } from "../../words/use-words.ts";
import "./security.css";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { credentialsQuery, setPassword } from "../../data/accounts.ts";
import { Button } from "../../kit/button.tsx";
import { LoadingOrError } from "../../kit/feedback.tsx";
import { FormDialog } from "../../kit/simple-form.tsx";
import { NewPasswordField, PasswordField } from "../account/account-fields.tsx";
import { Page } from "../page/page.tsx";
import { DevicesSection } from "./devices-section.tsx";
import { Section } from "./section.tsx";
import { SingleSignOnSection } from "./single-sign-on-section.tsx";
import { TokensSection } from "./tokens-section.tsx";
import { TotpSection } from "./totp-section.tsx";

export default function SecurityPage({ user }: { readonly user: number }): ReactNode {
  const { account } = useWords();
  const { data: credentials, error, refetch } = useQuery(credentialsQuery(user));
  return (
    <Page title={account.security} width="narrow">
      {!credentials && <LoadingOrError error={error} onRetry={refetch} />}
      {credentials && (
        <div className="stack">
          <PasswordSection user={user} hasPassword={credentials.password} />
          <SingleSignOnSection credentials={credentials} />
          <TotpSection credentials={credentials} />
          <DevicesSection />
          <TokensSection hasPassword={credentials.password} />
        </div>
      )}
    </Page>
  );
}

function PasswordSection({ user, hasPassword }: { readonly user: number; readonly hasPassword: boolean }): ReactNode {
  const [{ account, common }, words] = [useWords(), useWords().security.password];
  const [changing, setChanging] = useState(false);
  return (
    <Section
      title={account.password}
      hint={hasPassword ? words.set : words.none}
      actions={hasPassword && <Button onClick={() => setChanging(true)}>{account.changePassword}</Button>}
    >
      {changing && (
        <FormDialog
          title={account.changePassword}
          submitLabel={common.save}
          submit={(text) => setPassword(user, text("password"), text("current"))}
          successMessage={account.passwordChanged}
          onClose={() => setChanging(false)}
        >
          <PasswordField label={account.currentPassword} name="current" />
          <NewPasswordField label={account.newPassword} />
        </FormDialog>
      )}
    </Section>
  );
}
