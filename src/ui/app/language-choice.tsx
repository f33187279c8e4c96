import { Languages } from "lucide-react";
import type { ReactNode } from "react";
import { chooseLanguage } from "../data/session.ts";
import { useDisplay } from "../fields/values/display.ts";
import { Menu, MenuGroup, MenuRadios } from "../kit/menu.tsx";
import { useToastedWrite } from "../kit/toasts.tsx";

/** In that language itself, so that its readers find it whichever is shown. */
function nameOf(tag: string): string {
  const name = new Intl.DisplayNames(tag, { type: "language" }).of(tag) ?? tag;
  return name.replace(/^./u, (first) => first.toLocaleUpperCase(tag));
}

/** Part of a menu. */
export function LanguageChoice(): ReactNode {
  const { app, words } = useDisplay();
  const choose = useToastedWrite(chooseLanguage).mutate;
  const options = app.languages.map((tag) => ({ value: tag, label: <span lang={tag}>{nameOf(tag)}</span> }));
  return (
    <MenuGroup label={words.account.language}>
      <MenuRadios options={options} value={app.language} onValueChange={(tag) => choose(tag)} closeOnClick />
    </MenuGroup>
  );
}

/** For pages without the account's menu. */
export function LanguageMenu(): ReactNode {
  const { app, words } = useDisplay();
  if (app.languages.length === 1) return null;
  return (
    <Menu button={{ variant: "quiet", icon: Languages, "aria-label": words.account.language }}>
      <LanguageChoice />
    </Menu>
  );
}
