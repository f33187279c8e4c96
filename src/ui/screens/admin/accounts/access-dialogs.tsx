import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { credentialsQuery, invite, removeCredential, setPassword } from "../../../data/accounts.ts";
import { useApp } from "../../../data/app-context.ts";
import { refreshData } from "../../../data/queries.ts";
import { updateRecord } from "../../../data/records.ts";
import { useFormats } from "../../../fields/values/display.ts";
import { Button } from "../../../kit/button.tsx";
import { ConfirmDialog, Dialog } from "../../../kit/dialog.tsx";
import { ErrorNotice, Loading, Notice } from "../../../kit/feedback.tsx";
import { FormDialog } from "../../../kit/simple-form.tsx";
import { toast } from "../../../kit/toasts.tsx";
import { useWords } from "../../../words/use-words.ts";
import { NewPasswordField } from "../../account/account-fields.tsx";
import { CopyField, DialogResult } from "../../security/copy-field.tsx";
import { SecurityRow } from "../../security/section.tsx";
import { type AccountDialogProps, nameOf } from "./account.ts";
import { useActivity } from "./use-activity.ts";

export function InviteDialog({ account, onClose }: Omit<AccountDialogProps, "user">): ReactNode {
  const [{ mail }, words, formats] = [useApp().entrance, useWords().security.invitation, useFormats()];
  return (
    <FormDialog
      title={words.title({ name: nameOf(account) })}
      submitLabel={mail ? words.send : words.createLink}
      submit={() => invite(account.id)}
      renderResult={({ mailed, link, expires_at: expires }) => (
        <DialogResult>
          {mailed && <MailProgress account={account} />}
          <CopyField label={words.link} hint={words.linkHint({ day: formats.datetime(expires) })} value={link} />
        </DialogResult>
      )}
      onClose={onClose}
    >
      <p>{mail ? words.byMail({ email: account.email }) : words.byHand}</p>
    </FormDialog>
  );
}

function MailProgress({ account: { id, email } }: Pick<AccountDialogProps, "account">): ReactNode {
  const words = useWords().security.invitation;
  const mail = useActivity([id]).get(id)?.mail;
  if (mail?.status === "sent") return <Notice tone="green">{words.mailed({ email })}</Notice>;
  if (mail?.status === "failed") return <Notice>{`${words.failed({ email })} ${mail.error}`}</Notice>;
  if (mail?.error) return <Notice tone="amber">{`${words.delayed({ email })} ${mail.error}`}</Notice>;
  return <Notice tone="blue">{words.sending({ email })}</Notice>;
}

/** For someone who has lost their authenticator, or has a new identity at the provider. */
export function MethodsDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const [common, { methods: words, totp }] = [useWords(), useWords().security];
  const { data, error } = useQuery(credentialsQuery(account.id));
  const remove = useMutation({ mutationFn: (which: "totp" | "sso") => removeCredential(account.id, which) });
  return (
    <Dialog title={words.title({ name: nameOf(account) })} onClose={onClose}>
      <DialogResult>
        {!data && !error && <Loading />}
        {data && (
          <ul className="card security-list">
            <Method name={common.account.password} isSetUp={data.password} />
            <Method name={totp.title} isSetUp={data.totp}>
              <Button onClick={() => remove.mutate("totp")}>{totp.turnOff}</Button>
            </Method>
            <Method name={words.singleSignOn} isSetUp={data.single_sign_on}>
              <Button onClick={() => remove.mutate("sso")}>{words.unlink}</Button>
            </Method>
          </ul>
        )}
        <ErrorNotice error={error ?? remove.error} />
      </DialogResult>
    </Dialog>
  );
}

function Method(props: { readonly name: string; readonly isSetUp: boolean; readonly children?: ReactNode }): ReactNode {
  const words = useWords().security.methods;
  return (
    <SecurityRow
      name={props.name}
      facts={[props.isSetUp ? words.has : words.lacks]}
      action={props.isSetUp && props.children}
    />
  );
}

export function SetPasswordDialog({ account, onClose }: AccountDialogProps): ReactNode {
  const [common, words] = [useWords(), useWords().admin.accounts];
  const isMe = useApp().account?.id === account.id;
  return (
    <FormDialog
      title={words.passwordFor({ name: nameOf(account) })}
      submitLabel={common.common.save}
      submit={(text) => setPassword(account.id, text("password"))}
      successMessage={words.passwordSet({ name: nameOf(account) })}
      onClose={onClose}
    >
      <p className="muted">{isMe ? words.ownPasswordEffect : words.passwordEffect}</p>
      <NewPasswordField label={common.account.newPassword} />
    </FormDialog>
  );
}

export function DeactivateDialog({ user, account, onClose }: AccountDialogProps): ReactNode {
  const words = useWords().admin.accounts;
  async function deactivate(): Promise<void> {
    await updateRecord(user, account.id, { active: false });
    await refreshData();
    toast(words.deactivated({ name: nameOf(account) }));
  }
  return (
    <ConfirmDialog
      title={words.deactivate}
      question={words.deactivateQuestion({ name: nameOf(account) })}
      confirmLabel={words.deactivate}
      onConfirm={deactivate}
      onClose={onClose}
    />
  );
}
