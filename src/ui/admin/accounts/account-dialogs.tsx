import { useMutation } from "@tanstack/react-query";
import { type ReactNode, type SyntheticEvent, useRef } from "react";
import type { EntityView } from "../../../protocol/app.ts";
import { fieldOf } from "../../../protocol/field-path.ts";
import { NewPasswordField } from "../../account/password-dialog.tsx";
import { errorsOf, messageOf } from "../../api/failure.ts";
import { refreshData } from "../../api/queries.ts";
import { createRecord, updateRecord } from "../../api/records.ts";
import { refreshApp } from "../../api/session.ts";
import { Button } from "../../components/button.tsx";
import { ConfirmDialog } from "../../components/confirm-dialog.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { Notice } from "../../components/feedback.tsx";
import { submittedText } from "../../components/form-text.ts";
import { TextField } from "../../components/text-field.tsx";
import { useToast } from "../../components/toasts.tsx";
import { adminWords } from "../../words/admin.ts";
import { useTranslated, useWords } from "../../words/use-words.ts";
import { accountOf, type ManagedAccount, nameOf, setPassword } from "./account.ts";

interface DialogProps {
  readonly user: EntityView;
  readonly account: ManagedAccount;
  readonly onClose: () => void;
}

interface Entered {
  readonly values: Pick<ManagedAccount, "name" | "email" | "roles">;
  readonly password: string;
}

const INPUTS: readonly (string | null)[] = ["name", "email", "password"];

interface AccountDialogProps extends Omit<DialogProps, "account"> {
  readonly account?: ManagedAccount;
  readonly onSavedWithoutPassword?: (account: ManagedAccount) => void;
}

/** Edits an account, or without one, creates it. */
export function AccountDialog({ user, account, onClose, onSavedWithoutPassword }: AccountDialogProps): ReactNode {
  const [common, words, toast] = [useWords(), useTranslated(adminWords).accounts, useToast()];
  // If only the password is refused, the account exists already, and the next try must not create it again.
  const stored = useRef(account);
  const save = useMutation({
    async mutationFn({ values, password }: Entered) {
      const { id, version } = stored.current ?? {};
      const record = await (id ? updateRecord(user, id, values, { version }) : createRecord(user, values));
      stored.current = accountOf(record);
      if (password !== "") await setPassword(record.id, password);
      return stored.current;
    },
    onSuccess(saved, { values, password }) {
      toast(words.saved(nameOf(values)));
      onClose();
      if (password === "") onSavedWithoutPassword?.(saved);
    },
    // These may have been the Admin's own roles.
    onSettled: () => Promise.all([refreshData(), refreshApp()]),
  });

  function submit(event: SyntheticEvent<HTMLFormElement>): void {
    const text = submittedText(event);
    const roles = new FormData(event.currentTarget).getAll("roles").map(String);
    save.mutate({ values: { name: text("name"), email: text("email"), roles }, password: text("password") });
  }

  const errors = save.error ? errorsOf(save.error, common) : [];
  const input = (name: string) => ({ name, error: errors.find(({ field }) => field === name)?.message });
  const general = errors.filter(({ field }) => !INPUTS.includes(field)).map(({ message }) => message);
  return (
    <Dialog title={account ? words.edit : words.create} onClose={onClose}>
      <form className="stack" autoComplete="off" onSubmit={submit}>
        <TextField label={words.name} defaultValue={account?.name} {...input("name")} />
        <TextField label={words.email} defaultValue={account?.email} inputMode="email" required {...input("email")} />
        <fieldset className="account-roles">
          <legend className="field-label">{words.roles}</legend>
          {fieldOf(user, "roles")?.options.map(({ value, label }) => (
            <label key={value} className="check">
              <input type="checkbox" name="roles" value={value} defaultChecked={account?.roles.includes(value)} />
              {label}
            </label>
          ))}
        </fieldset>
        {account === undefined && (
          <TextField
            label={words.password}
            hint={words.passwordOptional}
            type="password"
            autoComplete="new-password"
            {...input("password")}
          />
        )}
        {general.length > 0 && <Notice>{general.join(" ")}</Notice>}
        <SaveOrCancel pending={save.isPending} onClose={onClose} />
      </form>
    </Dialog>
  );
}

export function SetPasswordDialog({ account, onClose }: DialogProps): ReactNode {
  const [common, words, toast] = [useWords(), useTranslated(adminWords).accounts, useToast()];
  const save = useMutation({
    mutationFn: (password: string) => setPassword(account.id, password),
    onSuccess() {
      toast(words.passwordSet(nameOf(account)));
      onClose();
    },
  });
  return (
    <Dialog title={words.passwordFor(nameOf(account))} onClose={onClose}>
      <form className="stack" onSubmit={(event) => save.mutate(submittedText(event)("password"))}>
        <p className="muted">{words.passwordEffect}</p>
        <NewPasswordField label={common.account.newPassword} />
        {save.error && <Notice>{messageOf(save.error, common)}</Notice>}
        <SaveOrCancel pending={save.isPending} onClose={onClose} />
      </form>
    </Dialog>
  );
}

export function DeactivateDialog({ user, account, onClose }: DialogProps): ReactNode {
  const [words, toast] = [useTranslated(adminWords).accounts, useToast()];
  const deactivate = useMutation({
    mutationFn: () => updateRecord(user, account.id, { active: false }),
    async onSuccess() {
      await refreshData();
      toast(words.deactivated(nameOf(account)));
      onClose();
    },
  });
  return (
    <ConfirmDialog
      title={words.deactivate}
      question={words.deactivateQuestion(nameOf(account))}
      confirmLabel={words.deactivate}
      pending={deactivate.isPending}
      error={deactivate.error}
      onConfirm={() => deactivate.mutate()}
      onCancel={onClose}
    />
  );
}

function SaveOrCancel({ pending, onClose }: { readonly pending: boolean; readonly onClose: () => void }): ReactNode {
  const { common } = useWords();
  return (
    <div className="dialog-buttons">
      <Button onClick={onClose}>{common.cancel}</Button>
      <Button type="submit" variant="primary" disabled={pending}>
        {common.save}
      </Button>
    </div>
  );
}
