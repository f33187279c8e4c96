import { type ReactNode, useState } from "react";
import { useSearchParams } from "react-router";
import type { CredentialsView } from "../../../protocol/accounts.ts";
import { SINGLE_SIGN_ON_FAILURES } from "../../../protocol/sign-in.ts";
import { beginLinking, unlinkIdentity } from "../../data/accounts.ts";
import { useApp } from "../../data/app-context.ts";
import { Badge } from "../../kit/badge.tsx";
import { Button } from "../../kit/button.tsx";
import { Notice } from "../../kit/feedback.tsx";
import { FormDialog } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";
import { Reauthentication } from "./reauthentication.tsx";
import { Section } from "./section.tsx";

export function SingleSignOnSection({ credentials }: { readonly credentials: CredentialsView }): ReactNode {
  const { singleSignOn: provider } = useApp().entrance;
  const { singleSignOn: words, methods, proceed } = useWords().security;
  const [query, setQuery] = useSearchParams();
  const [open, setOpen] = useState<"link" | "unlink">();
  if (provider === null) return null;

  const { single_sign_on: isLinked, password: hasPassword } = credentials;
  const dialog = {
    renderError: (error: unknown) => <Reauthentication error={error} hasPassword={hasPassword} />,
    onClose: () => setOpen(undefined),
  };
  function begin(): void {
    setQuery({}, { replace: true });
    setOpen(isLinked ? "unlink" : "link");
  }

  const hint = isLinked ? "linkedHint" : "notLinkedHint";
  return (
    <>
      <LinkingResult result={query.get("sso")} isLinked={isLinked} />
      <Section
        title={methods.singleSignOn}
        badge={<Badge tone={isLinked ? "green" : "grey"}>{isLinked ? words.linked : words.notLinked}</Badge>}
        hint={provider.label ? words[hint]({ provider: provider.label }) : words[`${hint}Unnamed`]}
        actions={
          (hasPassword || !isLinked) && <Button onClick={begin}>{isLinked ? methods.unlink : words.link}</Button>
        }
      >
        {open === "link" && (
          <FormDialog
            {...dialog}
            title={words.linkTitle}
            submitLabel={proceed}
            submit={async (text) => location.assign((await beginLinking(text("password"))).url)}
          >
            <p>{words.linkHint}</p>
          </FormDialog>
        )}
        {open === "unlink" && (
          <FormDialog
            {...dialog}
            title={words.unlinkTitle}
            submitLabel={methods.unlink}
            submit={(text) => unlinkIdentity(text("password"))}
            successMessage={words.unlinked}
          >
            <p>{words.unlinkHint}</p>
          </FormDialog>
        )}
      </Section>
    </>
  );
}

/** What the browser was told on its return from the provider. */
function LinkingResult({
  result,
  isLinked,
}: {
  readonly result: string | null;
  readonly isLinked: boolean;
}): ReactNode {
  const [{ account }, words] = [useWords(), useWords().security.singleSignOn];
  if (result === "linked") return isLinked && <Notice tone="green">{words.done}</Notice>;
  const failure = SINGLE_SIGN_ON_FAILURES.find((known) => known === result);
  const complaints = { ...account.singleSignOnFailures, refused: words.alreadyLinked };
  return failure && <Notice>{complaints[failure]}</Notice>;
}
