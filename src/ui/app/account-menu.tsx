import { ChevronsUpDown, KeyRound, LogOut, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { USER } from "../../expr/tree.ts";
import { entityNamedIn } from "../../protocol/field-path.ts";
import { PATHS, recordPath } from "../data/paths.ts";
import { useChangeSession } from "../data/session.ts";
import { useDisplay } from "../fields/values/display.ts";
import { Avatar } from "../kit/badge.tsx";
import { Menu, MenuGroup, MenuItem, MenuRadios } from "../kit/menu.tsx";
import { useToastedWrite } from "../kit/toasts.tsx";
import { DemoPersonLabel } from "../screens/account/sign-in-page.tsx";
import { LanguageChoice } from "./language-choice.tsx";
import { THEMES, useTheme } from "./theme.ts";

export function AccountMenu({ onNavigate }: { readonly onNavigate?: () => void }): ReactNode {
  const { app, words } = useDisplay();
  const change = useToastedWrite(useChangeSession(PATHS.home)).mutate;
  const [theme, chooseTheme] = useTheme();
  const { account, demoPeople } = app;
  if (account === null) return null;
  const name = account.name ?? account.email;
  const users = entityNamedIn(app.entities, USER);
  const face = (
    <>
      <Avatar name={name} />
      <span className="truncate">{name}</span>
      <ChevronsUpDown aria-hidden />
    </>
  );
  return (
    <div className="account-menu">
      <Menu button={{ variant: "quiet", "aria-label": words.account.menuOf({ name }), children: face }}>
        {demoPeople && (
          <MenuGroup label={words.account.signInAs}>
            {demoPeople.map((person) => (
              <MenuItem key={person.name} onClick={() => change({ route: "demo", body: { person: person.name } })}>
                <DemoPersonLabel {...person} />
              </MenuItem>
            ))}
            <hr />
          </MenuGroup>
        )}
        <MenuGroup label={words.account.appearance}>
          <MenuRadios
            className="theme-choice"
            options={THEMES.map((value) => ({ value, label: words.account.themes[value] }))}
            value={theme}
            onValueChange={chooseTheme}
          />
        </MenuGroup>
        {app.languages.length > 1 && <LanguageChoice />}
        <hr />
        {users && (
          <MenuItem icon={UserRound} render={<Link to={recordPath(app, users, account.id)} />} onClick={onNavigate}>
            {words.account.profile}
          </MenuItem>
        )}
        {!demoPeople && (
          <MenuItem icon={KeyRound} render={<Link to={PATHS.security} />} onClick={onNavigate}>
            {words.account.security}
          </MenuItem>
        )}
        <MenuItem icon={LogOut} onClick={() => change({ route: "sign-out" })}>
          {words.account.signOut}
        </MenuItem>
      </Menu>
    </div>
  );
}
