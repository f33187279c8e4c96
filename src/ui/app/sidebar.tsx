import { ChevronRight, Search } from "lucide-react";
import type { ReactNode } from "react";
import { NavLink } from "react-router";
import { useDisplay } from "../fields/values/display.ts";
import { EditorLink } from "../screens/page/editor-link.tsx";
import { AccountMenu } from "./account-menu.tsx";
import { type Destination, useDestinations } from "./destinations.ts";

interface SidebarProps {
  readonly onSearch?: () => void;
  readonly onNavigate?: () => void;
}

const IS_APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

export function Sidebar({ onSearch, onNavigate }: SidebarProps): ReactNode {
  const { app, words } = useDisplay();
  const { home, pages, lists, unlistedCreations, admin } = useDestinations();
  const entities = [...lists, ...unlistedCreations];
  const inMenu = (name: string | undefined): Destination[] => pages.filter(({ menu }) => menu === name);
  const menus = [...new Set(pages.flatMap(({ menu }) => menu ?? []))];
  const links = (destinations: readonly Destination[]): ReactNode =>
    destinations.map(({ path, label, icon: Icon }) => (
      <NavLink key={path} to={path} end={path === "/"} className="nav-item" onClick={onNavigate}>
        <Icon aria-hidden />
        <span className="truncate" title={label}>
          {label}
        </span>
      </NavLink>
    ));

  return (
    <div className="sidebar stack">
      <nav aria-label={words.shell.navigation}>
        {onSearch && (
          <button type="button" className="nav-item" aria-keyshortcuts="Control+K Meta+K" onClick={onSearch}>
            <Search aria-hidden />
            {words.shell.search}
            <kbd aria-hidden>{IS_APPLE ? "⌘K" : words.shell.paletteKeys}</kbd>
          </button>
        )}
        {links([home, ...inMenu(undefined)])}
        {menus.map((menu) => (
          <Group key={menu} name={menu} open>
            {links(inMenu(menu))}
          </Group>
        ))}
        {entities.length > 0 && (
          <Group name={words.shell.allRecords} open={pages.length === 0}>
            {links(entities)}
          </Group>
        )}
        {admin.length > 0 && (
          <p className="nav-heading caption">{app.isAdmin ? words.shell.administration : words.shell.demo}</p>
        )}
        {links(admin)}
        <EditorLink inNavigation />
      </nav>
      <AccountMenu onNavigate={onNavigate} />
    </div>
  );
}

interface GroupProps {
  readonly name: string;
  readonly open: boolean;
  readonly children: ReactNode;
}

const Group = ({ name, open, children }: GroupProps): ReactNode => (
  <details open={open} aria-label={name}>
    <summary className="nav-heading caption">
      <span className="truncate">{name}</span>
      <ChevronRight aria-hidden />
    </summary>
    {children}
  </details>
);
