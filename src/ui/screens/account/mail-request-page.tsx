import type { ReactNode } from "react";
import { askForMail, type MailPurpose } from "../../data/accounts.ts";
import { Notice } from "../../kit/feedback.tsx";
import { type FormText, SimpleForm } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";
import { EmailField } from "./account-fields.tsx";
import { AuthPage } from "./auth-page.tsx";

export default function MailRequestPage({ purpose }: { readonly purpose: MailPurpose }): ReactNode {
  const words = useWords().security;
  const { title, hint, sent } = words.mail[purpose];

  async function submit(text: FormText): Promise<string> {
    const email = text("email").trim();
    await askForMail(purpose, email);
    return sent({ email });
  }

  return (
    <AuthPage back={words.backToSignIn} title={title}>
      <SimpleForm
        submitLabel={words.mail.send}
        submit={submit}
        renderResult={(message) => <Notice tone="green">{message}</Notice>}
      >
        <p className="muted">{hint}</p>
        <EmailField />
      </SimpleForm>
    </AuthPage>
  );
}
