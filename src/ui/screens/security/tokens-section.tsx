import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { createToken, endSignIn } from "../../data/accounts.ts";
import { useFormats } from "../../fields/values/display.ts";
import { Button } from "../../kit/button.tsx";
import { ConfirmDialog } from "../../kit/dialog.tsx";
import { SelectField, TextField } from "../../kit/inputs.tsx";
import { FormDialog } from "../../kit/simple-form.tsx";
import { useWords } from "../../words/use-words.ts";
import { CopyField, DialogResult } from "./copy-field.tsx";
import { Reauthentication } from "./reauthentication.tsx";
import { Section, SignInList, useSignIns } from "./section.tsx";

const DAYS_OFFERED = [30, 90, 365];

export function TokensSection({ hasPassword }: { readonly hasPassword: boolean }): ReactNode {
  const { tokens: words, lastUsed, neverUsed } = useWords().security;
  const { datetime } = useFormats();
  const [creating, setCreating] = useState(false);
  return (
    <Section
      title={words.title}
      hint={words.hint}
      actions={
        <Button icon={Plus} onClick={() => setCreating(true)}>
          {words.create}
        </Button>
      }
    >
      <SignInList
        query={useSignIns("tokens")}
        describe={({ id, name, created_at: created, used_at: used, expires_at: expires }) => ({
          name: name ?? "",
          facts: [
            used ? lastUsed({ day: datetime(used) }) : neverUsed,
            expires ? words.expires({ day: datetime(expires) }) : words.created({ day: datetime(created) }),
          ],
          action: <RevokeButton id={id} name={name ?? ""} />,
        })}
      />
      {creating && <NewTokenDialog hasPassword={hasPassword} onClose={() => setCreating(false)} />}
    </Section>
  );
}

function RevokeButton({ id, name }: { readonly id: string; readonly name: string }): ReactNode {
  const words = useWords().security.tokens;
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button variant="quiet" aria-label={words.revokeNamed({ name })} onClick={() => setAsking(true)}>
        {words.revoke}
      </Button>
      {asking && (
        <ConfirmDialog
          title={words.revokeNamed({ name })}
          question={words.revokeQuestion}
          confirmLabel={words.revoke}
          onConfirm={() => endSignIn("tokens", id)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  );
}

interface NewTokenDialogProps {
  readonly hasPassword: boolean;
  readonly onClose: () => void;
}

function NewTokenDialog({ hasPassword, onClose }: NewTokenDialogProps): ReactNode {
  const [{ account }, words] = [useWords(), useWords().security.tokens];
  const lifetimes = DAYS_OFFERED.map((days) => ({ value: String(days), label: words.afterDays({ days }) }));
  return (
    <FormDialog
      title={words.create}
      submitLabel={words.submit}
      submit={(text) =>
        createToken({ name: text("name"), days: Number(text("days")) || undefined, password: text("password") })
      }
      renderResult={({ token }) => (
        <DialogResult>
          <CopyField label={words.token} hint={words.shownOnce} value={token} />
        </DialogResult>
      )}
      renderError={(error) => <Reauthentication error={error} hasPassword={hasPassword} />}
      onClose={onClose}
    >
      <TextField label={account.name} hint={words.nameHint} name="name" autoComplete="off" maxLength={100} required />
      <SelectField
        label={words.lasts}
        name="days"
        defaultValue={90}
        options={[...lifetimes, { value: "", label: words.never }]}
      />
    </FormDialog>
  );
}
