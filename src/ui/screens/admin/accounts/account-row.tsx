import { Ellipsis, KeyRound, ListPlus, Mail, Pencil, ShieldCheck, UserCheck, UserX } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";
import type { AccountActivity } from "../../../../protocol/accounts.ts";
import type { EntityView } from "../../../../protocol/app.ts";
import { fieldOf } from "../../../../protocol/field-path.ts";
import { useApp } from "../../../data/app-context.ts";
import { editPath } from "../../../data/paths.ts";
import { refreshData } from "../../../data/queries.ts";
import { updateRecord } from "../../../data/records.ts";
import { Avatar, Badge } from "../../../kit/badge.tsx";
import { Menu, MenuItem } from "../../../kit/menu.tsx";
import { useToastedWrite } from "../../../kit/toasts.tsx";
import { useWords } from "../../../words/use-words.ts";
import { DeactivateDialog, InviteDialog, MethodsDialog, SetPasswordDialog } from "./access-dialogs.tsx";
import { addedFields, type ManagedAccount, nameOf } from "./account.ts";
import { EditAccountDialog } from "./account-forms.tsx";

const DIALOGS = {
  edit: EditAccountDialog,
  invite: InviteDialog,
  password: SetPasswordDialog,
  methods: MethodsDialog,
  deactivate: DeactivateDialog,
};

interface AccountRowProps {
  readonly user: EntityView;
  readonly account: ManagedAccount;
  readonly activity?: AccountActivity;
}

export function AccountRow({ user, account, activity }: AccountRowProps): ReactNode {
  const words = useWords().admin.accounts;
  const isMe = useApp().account?.id === account.id;
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const OpenDialog = open && DIALOGS[open];
  const roles = fieldOf(user, "roles")?.options.filter(({ value }) => account.roles.includes(value)) ?? [];
  return (
    <li className="account-row" data-inactive={!account.active || undefined}>
      <button type="button" className="account-person" onClick={() => setOpen("edit")}>
        <Avatar name={nameOf(account)} />
        <span className="account-name truncate">
          {nameOf(account)} {isMe && <span className="muted">· {words.you}</span>}
        </span>
        <span className="muted truncate">{account.email}</span>
      </button>
      <div className="account-badges">
        {!account.active && <Badge tone="amber">{words.inactive}</Badge>}
        {account.active && activity && <ActivityBadge activity={activity} />}
        {roles.map(({ value, label }) => (
          <Badge key={value}>{label}</Badge>
        ))}
        {roles.length === 0 && <span className="muted">{words.noRole}</span>}
      </div>
      <AccountMenu user={user} account={account} isMe={isMe} onOpen={setOpen} />
      {OpenDialog && <OpenDialog user={user} account={account} onClose={() => setOpen(undefined)} />}
    </li>
  );
}

function ActivityBadge({ activity: { signed_in, mail } }: { readonly activity: AccountActivity }): ReactNode {
  const words = useWords().admin.accounts;
  if (!mail?.error) return signed_in ? null : <Badge tone="blue">{words.neverSignedIn}</Badge>;
  const [failed, kind] = [mail.status === "failed", mail.purpose === "invitation" ? "invitation" : "reset"] as const;
  return (
    <>
      {!signed_in && <Badge tone="blue">{words.neverSignedIn}</Badge>}
      <span title={mail.error}>
        <Badge tone={failed ? "red" : "amber"}>{(failed ? words.mailFailed : words.mailDelayed)[kind]}</Badge>
      </span>
    </>
  );
}

function AccountMenu(
  props: AccountRowProps & { readonly isMe: boolean; readonly onOpen: (dialog: keyof typeof DIALOGS) => void },
): ReactNode {
  const { user, account, isMe, onOpen } = props;
  const words = useWords().admin.accounts;
  const { invitation, methods } = useWords().security;
  const navigate = useNavigate();
  const reactivate = useToastedWrite(
    () => updateRecord(user, account.id, { active: true }).finally(refreshData),
    words.reactivated({ name: nameOf(account) }),
  );
  const items = [
    { icon: Pencil, label: words.edit, run: () => onOpen("edit") },
    addedFields(user).some(({ updatable }) => updatable) && {
      icon: ListPlus,
      label: words.otherDetails,
      run: () => void navigate(editPath(user, account.id)),
    },
    account.active && !isMe && { icon: Mail, label: invitation.action, run: () => onOpen("invite") },
    { icon: KeyRound, label: words.setPassword, run: () => onOpen("password") },
    !isMe && { icon: ShieldCheck, label: methods.action, run: () => onOpen("methods") },
    account.active && !isMe && { icon: UserX, label: words.deactivate, run: () => onOpen("deactivate") },
    !account.active && { icon: UserCheck, label: words.reactivate, run: () => reactivate.mutate() },
  ].filter((item) => item !== false);

  return (
    <Menu button={{ variant: "quiet", icon: Ellipsis, "aria-label": words.manage({ name: nameOf(account) }) }}>
      {items.map(({ icon, label, run }) => (
        <MenuItem key={label} icon={icon} danger={icon === UserX} onClick={run}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}
