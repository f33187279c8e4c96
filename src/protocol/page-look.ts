import type { Model } from "../model/model.ts";
import { routeLabel } from "../model/screen.ts";
import type { AnyPanelView, PageView } from "./app.ts";

/** A page with its name, its menu and its icon. */
export function pageView(model: Model, route: string, rows: readonly AnyPanelView[]): PageView {
  const { name, menu, icon, routeLabel: routeName = routeLabel(route) } = model.look.pages.get(route) ?? {};
  const panels = rows.map((panel) => {
    const entity = model.entities.get(panel.entity ?? "");
    // That is the title of a row that has none of its own.
    if (panel.title !== entity?.label) return panel;
    const plural = ["form", "record"].includes(panel.shows.kind) ? undefined : entity.plural;
    return { ...panel, title: (rows.length === 1 ? name : undefined) ?? plural ?? panel.title };
  });
  return { route, title: name ?? usualName(routeName, panels), menu, icon, panels };
}

function usualName(routeName: string, panels: readonly AnyPanelView[]): string {
  const title = panels.find((panel) => panel.title !== "")?.title ?? "";
  return (panels.length === 1 && title !== "") || routeName === "" ? title : routeName;
}
