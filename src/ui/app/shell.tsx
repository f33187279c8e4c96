import { useIsPublic } from "../data/app-context.ts";
import { heldToken } from "../data/held-link.ts";
import "./shell.css";
import { Menu, Search } from "lucide-react";
import { memo, type ReactNode, useEffect, useRef, useState } from "react";
import { useLocation } from "react-router";
import { useApp } from "../data/app-context.ts";
import { useDisplay } from "../fields/values/display.ts";
import { Button } from "../kit/button.tsx";
import { Dialog } from "../kit/dialog.tsx";
import { ErrorBoundary } from "../kit/error-boundary.tsx";
import { useIsPhone } from "../kit/use-phone.ts";
import { Banners } from "./banners.tsx";
import { Bell } from "./bell.tsx";
import { Brand } from "./brand.tsx";
import { CommandPalette } from "./command-palette.tsx";
import { LanguageMenu } from "./language-choice.tsx";
import { Sidebar } from "./sidebar.tsx";
import { VisitorNavigation } from "./visitor-navigation.tsx";

export function Shell({ children }: { readonly children: ReactNode }): ReactNode {
  const isPublic = useIsPublic();
  const { words } = useDisplay();
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(pathname);

  // As after loading a page: start at the top, and have screen readers start there too.
  useEffect(() => {
    if (shownPath.current === pathname) return;
    shownPath.current = pathname;
    main.current?.scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [pathname]);

  return (
    <div className="shell" data-layout={isPublic ? "visitor" : "member"}>
      <button type="button" className="skip-link button" onClick={() => main.current?.focus()}>
        {words.shell.skipToContent}
      </button>
      {!isPublic ? (
        <MemberNavigation />
      ) : (
        <header className="top-bar row">
          <Brand />
          {heldToken() === undefined && <VisitorNavigation />}
          <LanguageMenu />
        </header>
      )}
      <main ref={main} tabIndex={-1}>
        <Banners />
        <ErrorBoundary resetOn={pathname}>{children}</ErrorBoundary>
      </main>
    </div>
  );
}

/** Its links follow the location by themselves. */
const MemberNavigation = memo(function MemberNavigation(): ReactNode {
  const { words } = useDisplay();
  const { notifies } = useApp();
  const isPhone = useIsPhone();
  const [overlay, setOverlay] = useState<"palette" | "menu">();
  const close = (): void => setOverlay(undefined);
  const search = (): void => setOverlay("palette");

  useEffect(() => {
    function togglePalette(event: KeyboardEvent): void {
      if (event.key !== "k" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      setOverlay((shown) => (shown === "palette" ? undefined : "palette"));
    }
    window.addEventListener("keydown", togglePalette);
    return () => window.removeEventListener("keydown", togglePalette);
  }, []);

  return (
    <>
      {isPhone ? (
        <header className="top-bar row">
          <Button variant="quiet" icon={Menu} aria-label={words.shell.menu} onClick={() => setOverlay("menu")} />
          <Brand />
          {notifies && <Bell />}
          <Button variant="quiet" icon={Search} aria-label={words.shell.search} onClick={search} />
        </header>
      ) : (
        <header className="side stack">
          <div className="side-head">
            <Brand />
            {notifies && <Bell />}
          </div>
          <Sidebar onSearch={search} />
        </header>
      )}
      {overlay === "menu" && (
        <Dialog title={words.shell.menu} onClose={close}>
          <Sidebar onNavigate={close} />
        </Dialog>
      )}
      {overlay === "palette" && <CommandPalette onClose={close} />}
    </>
  );
});
