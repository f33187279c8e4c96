import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import type { EntityView } from "../../../../protocol/app.ts";
import { fieldOf } from "../../../../protocol/field-path.ts";
import { openAccount, readNewAccountFields } from "../../../data/accounts.ts";
import { newRecordPath } from "../../../data/paths.ts";
import { DATA, refreshData } from "../../../data/queries.ts";
import { updateRecord } from "../../../data/records.ts";
import { refreshApp } from "../../../data/session.ts";
import { hasCode, Refused } from "../../../kit/failure.ts";
import { ErrorNotice, Notice } from "../../../kit/feedback.tsx";
import { Checkbox, TextField } from "../../../kit/inputs.tsx";
import { FormDialog, type FormText } from "../../../kit/simple-form.tsx";
import { toast } from "../../../kit/toasts.tsx";
import { useWords } from "../../../words/use-words.ts";
import { AddedFields, addedValues, EmailField, PasswordField } from "../../account/account-fields.tsx";
import { type AccountDialogProps, addedFields, type ManagedAccount, nameOf } from "./account.ts";

type Basics = Pick<ManagedAccount, "name" | "email" | "roles">;

const INPUTS: readonly (string | null)[] = ["name", "email", "password"];

const basicsIn = (text: FormText, data: FormData): Basics => ({
  name: text("name"),
  email: text("email"),
  roles: data.getAll("roles").map(String),
});

interface NewAccountDialogProps {
  readonly user: EntityView;
  readonly onClose: () => void;
  readonly onSavedWithoutPassword: (account: ManagedAccount) => void;
}

export function NewAccountDialog({ user, onClose, onSavedWithoutPassword }: NewAccountDialogProps): ReactNode {
  const [common, words] = [useWords(), useWords().admin.accounts];
  const { data: asked } = useQuery({ queryKey: [DATA, "_new-account"], queryFn: readNewAccountFields });
  const later = addedFields(user).filter(
    ({ name, required, hasDefault }) => required && !hasDefault && asked?.every((field) => field.name !== name),
  );

  async function submit(text: FormText, data: FormData): Promise<void> {
    const [basics, password] = [basicsIn(text, data), text("password") || undefined];
    const { id } = await openAccount({ ...basics, password, values: addedValues(asked ?? [], text) });
    toast(words.saved({ name: nameOf(basics) }));
    onClose();
    if (password === undefined) onSavedWithoutPassword({ ...basics, id, version: undefined, active: true });
  }

  return (
    <FormDialog
      title={words.create}
      submitLabel={common.common.save}
      autoComplete="off"
      submit={submit}
      renderError={renderOtherErrors}
      onClose={onClose}
    >
      {(error) => (
        <>
          <BasicFields user={user} error={error} />
          <AddedFields fields={asked ?? []} />
          <PasswordField
            label={words.password}
            hint={words.passwordOptional}
            error={errorAt("password", error)}
            autoComplete="new-password"
            required={false}
          />
          {later.length > 0 && (
            <p className="muted">
              {words.filledInLater({ fields: later.map(({ label }) => label).join(", ") })}{" "}
              {later.every(({ creatable }) => creatable) && (
                <Link className="link" to={newRecordPath(user)}>
                  {words.fullForm}
                </Link>
              )}
            </p>
          )}
        </>
      )}
    </FormDialog>
  );
}

export function EditAccountDialog({ user, account, onClose }: AccountDialogProps): ReactNode {
  const [common, words] = [useWords(), useWords().admin.accounts];
  const [opened] = useState(account);
  // Once the Admin has been shown what someone else did, their own changes go on top of it.
  const [warned, setWarned] = useState(false);
  const roles = rolesOf(user).flatMap(({ value, label }) => (account.roles.includes(value) ? label : []));
  const current = [account.name, account.email, roles.join(", ") || words.noRole].filter(Boolean).join(" · ");

  async function submit(text: FormText, data: FormData): Promise<void> {
    const [entered, base] = [basicsIn(text, data), warned ? account : opened];
    try {
      await updateRecord(user, base.id, changesOnTop(opened, entered, base), { version: base.version });
      toast(words.saved({ name: nameOf(entered) }));
      onClose();
    } catch (error) {
      if (!hasCode(error, "STALE")) throw error;
      setWarned(true);
    } finally {
      // These may have been the Admin's own roles.
      await Promise.all([refreshData(), refreshApp()]);
    }
  }

  return (
    <FormDialog
      title={words.edit}
      submitLabel={common.common.save}
      autoComplete="off"
      submit={submit}
      renderError={renderOtherErrors}
      onClose={onClose}
    >
      {(error) => (
        <>
          <BasicFields user={user} account={opened} error={error} />
          {warned && <Notice tone="amber">{words.conflict({ current })}</Notice>}
        </>
      )}
    </FormDialog>
  );
}

/** Only what the Admin changed, so that a role which someone else has taken away does not come back. */
function changesOnTop(opened: Basics, entered: Basics, base: Basics): Basics {
  const chosen = (name: "name" | "email"): string => (entered[name] === opened[name] ? base : entered)[name];
  const holds = (role: string): boolean =>
    (entered.roles.includes(role) === opened.roles.includes(role) ? base : entered).roles.includes(role);
  const roles = [...new Set([...base.roles, ...entered.roles])].filter(holds);
  return { name: chosen("name"), email: chosen("email"), roles };
}

const rolesOf = (user: EntityView) => fieldOf(user, "roles")?.options ?? [];

const errorAt = (name: string, error: unknown): string | undefined =>
  error instanceof Refused ? error.errors.find(({ field }) => field === name)?.message : undefined;

interface BasicFieldsProps {
  readonly user: EntityView;
  readonly account?: Basics;
  readonly error: unknown;
}

function BasicFields({ user, account, error }: BasicFieldsProps): ReactNode {
  const words = useWords().admin.accounts;
  return (
    <>
      <TextField label={words.name} name="name" defaultValue={account?.name} error={errorAt("name", error)} />
      <EmailField
        label={words.email}
        autoComplete="off"
        defaultValue={account?.email}
        error={errorAt("email", error)}
      />
      <fieldset className="account-roles">
        <legend className="field-label">{words.roles}</legend>
        {rolesOf(user).map(({ value, label }) => (
          <Checkbox key={value} name="roles" value={value} defaultChecked={account?.roles.includes(value)}>
            {label}
          </Checkbox>
        ))}
      </fieldset>
    </>
  );
}

/** Those that no input shows. */
function renderOtherErrors(error: unknown): ReactNode {
  if (!(error instanceof Refused)) return <ErrorNotice error={error} />;
  const messages = error.errors.filter(({ field }) => !INPUTS.includes(field)).map(({ message }) => message);
  return messages.length > 0 && <Notice>{messages.join(" ")}</Notice>;
}
