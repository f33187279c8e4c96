import { ChevronsUpDown, KeyRound, LogOut, UserRound } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "react-router";
import { USER } from "../../expr/tree.ts";
import { entityNamedIn } from "../../protocol/field-path.ts";
import { messageOf } from "../api/failure.ts";
import type { SessionChange } from "../api/session.ts";
import { useApp } from "../app/app-context.ts";
import { Avatar } from "../components/badge.tsx";
import { MenuItem, Popover } from "../components/popover.tsx";
import { useToast } from "../components/toasts.tsx";
import { PATHS, recordPath } from "../navigation/paths.ts";
import { THEMES, useTheme } from "../shell/theme.ts";
import { useWords } from "../words/use-words.ts";
import { PasswordDialog } from "./password-dialog.tsx";
import { useSession } from "./use-session.ts";

export function AccountMenu({ onNavigate }: { readonly onNavigate?: () => void }): ReactNode {
  const app = useApp();
  const words = useWords();
  const toast = useToast();
  const session = useSession(PATHS.home);
  const [changingPassword, setChangingPassword] = useState(false);
  const { account, demoPeople } = app;
  if (account === null) return null;

  const name = account.name ?? account.email;
  const users = entityNamedIn(app.entities, USER);
  const change = (to: SessionChange): void =>
    session.mutate(to, { onError: (error) => toast(messageOf(error, words), "failure") });
  const face = (
    <>
      <Avatar name={name} />
      <span className="truncate">{name}</span>
      <ChevronsUpDown aria-hidden />
    </>
  );

  return (
    <div className="account-menu">
      <Popover button={{ variant: "quiet", "aria-label": words.account.menuOf(name), children: face }}>
        {(close) => (
          <>
            {demoPeople && <DemoSwitch onPick={(person) => change({ route: "demo", body: { person } })} />}
            <ThemeChoice />
            <hr />
            {users && (
              <Link
                className="menu-item"
                to={recordPath(app, users, account.id)}
                onClick={() => {
                  close();
                  onNavigate?.();
                }}
              >
                <UserRound aria-hidden />
                {words.account.profile}
              </Link>
            )}
            {!demoPeople && (
              <MenuItem icon={KeyRound} onClick={() => setChangingPassword(true)}>
                {words.account.changePassword}
              </MenuItem>
            )}
            <MenuItem icon={LogOut} onClick={() => change({ route: "sign-out" })}>
              {words.account.signOut}
            </MenuItem>
          </>
        )}
      </Popover>
      {changingPassword && <PasswordDialog user={account.id} onClose={() => setChangingPassword(false)} />}
    </div>
  );
}

function DemoSwitch({ onPick }: { readonly onPick: (person: string) => void }): ReactNode {
  const { demoPeople } = useApp();
  return (
    <>
      <p className="menu-heading">{useWords().account.signInAs}</p>
      {demoPeople?.map(({ name, roles }) => (
        <MenuItem key={name} onClick={() => onPick(name)}>
          <Avatar name={name} />
          <span className="demo-name">{name}</span> <span className="muted truncate">{roles.join(", ")}</span>
        </MenuItem>
      ))}
      <hr />
    </>
  );
}

function ThemeChoice(): ReactNode {
  const words = useWords();
  const [shown, choose] = useTheme();
  return (
    <fieldset>
      <legend className="menu-heading">{words.account.appearance}</legend>
      <div className="theme-choice">
        {THEMES.map((theme) => (
          <label key={theme} className="menu-item">
            <input type="radio" name="theme" checked={theme === shown} onChange={() => choose(theme)} />
            {words.account.themes[theme]}
          </label>
        ))}
      </div>
    </fieldset>
  );
}
