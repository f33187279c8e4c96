import {
  createLucideIcon,
  FileText,
  House,
  type IconNode,
  type LucideIcon,
  Plus,
  Send,
  Table2,
  Users,
} from "lucide-react";
import type { EntityView, PageView } from "../../protocol/app.ts";
import type { IconShapes } from "../../protocol/look.ts";
import { homePath, isRecordPage, listPath, newRecordPath, PATHS } from "../data/paths.ts";
import { useDisplay } from "../fields/values/display.ts";
import { isCreatedAlone } from "../screens/page/new-record-link.tsx";
import { screenKindOf } from "../screens/panels/screen-kinds.tsx";

export interface Destination {
  readonly label: string;
  readonly path: string;
  readonly icon: LucideIcon;
  /** Its group among the pages. */
  readonly menu?: string;
}

/** Where this person can go, in the groups that the sidebar and the palette show. */
interface Destinations {
  readonly home: Destination;
  readonly pages: Destination[];
  /** A plain list of each entity, whether or not a screen shows it. */
  readonly lists: Destination[];
  readonly creations: Destination[];
  /** What the person may create but never read has no list to be created from. */
  readonly unlistedCreations: Destination[];
  readonly admin: Destination[];
}

export function useDestinations(): Destinations {
  const { app, words } = useDisplay();
  const creatable = app.entities.filter(isCreatedAlone);
  const onPages = new Set(app.pages.flatMap((page) => page.panels.map((panel) => panel.entity)));
  const creation = (entity: EntityView): Destination => ({
    label: words.common.newRecord({ entity: entity.label }),
    path: newRecordPath(entity),
    icon: Plus,
  });
  const calls = { label: words.shell.calls, path: PATHS.calls, icon: Send };
  const accounts = { label: words.shell.accounts, path: PATHS.accounts, icon: Users };
  const specification = { label: words.shell.specification, path: PATHS.specification, icon: FileText };
  return {
    home: { label: words.shell.home, path: homePath(app), icon: House },
    pages: app.pages.filter((page) => !isRecordPage(page)).map(pageDestination),
    lists: app.entities
      .filter((entity) => entity.browsable)
      .map((entity) => ({ label: entity.plural, path: listPath(entity), icon: Table2 })),
    creations: creatable.map(creation),
    unlistedCreations: creatable.filter((entity) => !entity.may.read && !onPages.has(entity.name)).map(creation),
    admin: app.isAdmin ? [accounts, specification, calls] : app.demoPeople ? [calls] : [],
  };
}

function pageDestination({ title, route, panels, menu, icon }: PageView): Destination {
  const main = panels.find(({ shows }) => shows.kind !== "filter" && shows.kind !== "text") ?? panels[0];
  const usual = screenKindOf(main?.shows ?? { kind: "list" }).icon;
  return { label: title, path: route, menu, icon: icon ? iconOf(icon) : usual };
}

const icons = new WeakMap<IconShapes, LucideIcon>();

/** One component for each, so that React keeps the element from one render to the next. */
function iconOf(shapes: IconShapes): LucideIcon {
  const nodes = shapes.map(([tag, attributes], key) => [tag, { ...attributes, key }]) as unknown as IconNode;
  const icon = icons.get(shapes) ?? createLucideIcon("page", nodes);
  icons.set(shapes, icon);
  return icon;
}
