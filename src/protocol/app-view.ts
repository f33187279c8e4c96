import { USER } from "../expr/tree.ts";
import { isGranted } from "../model/access.ts";
import type { Components } from "../model/component.ts";
import type { Language } from "../model/language.ts";
import { type LinkPlace, offeredTo } from "../model/links.ts";
import { assignableRoles, rolesHeld } from "../model/lookup.ts";
import type { Model } from "../model/model.ts";
import { ADMIN } from "../model/permissions.ts";
import { modelIn } from "../model/relabelling.ts";
import { builtInRoleLabel } from "../model/shown-labels.ts";
import type { AppView, EntityView, LinkedRecord } from "./app.ts";
import { withBuiltInLabels } from "./built-in-labels.ts";
import { componentViews } from "./component-view.ts";
import { applicationActions, entityViewFor } from "./entity-view.ts";
import type { LookView } from "./look.ts";
import { pagesOf, panelViews } from "./page-views.ts";
import type { Entrance } from "./sign-in.ts";
import type { Account } from "./wire.ts";

export interface Viewer {
  /** All that are held, included and built-in ones too. */
  readonly roles: ReadonlySet<string>;
  readonly account: Account | null;
  /** The specification's own, unless given. */
  readonly language?: Language;
  readonly words?: string;
  readonly link?: LinkedRecord & LinkPlace;
  /** Given only in a demo. */
  readonly demoPeople?: readonly { readonly name: string; readonly roles: readonly string[] }[];
  readonly setupPending?: boolean;
  readonly look?: LookView;
  readonly entrance?: Entrance;
  /** Rendered, without colour. Given only while the file is watched. */
  readonly diagnostics?: readonly string[];
  /** Given where they are newer than the Model's. */
  readonly components?: Components;
  readonly mayDebug?: boolean;
  /** An Admin could open the editor from where this caller is. */
  readonly hasEditor?: boolean;
}

/** What the browser is told. It holds no expression, rule or grant, and nothing that these roles have no use for. */
export function appViewFor(original: Model, viewer: Viewer): AppView {
  const { roles, demoPeople, link, language = original.languages[0] } = viewer;
  const whole = modelIn(original, language);
  const model = offeredTo(whole, viewer);
  const { timeZone, weekStarts, currency, maxUploadBytes, maxPage } = model.options;
  const entities = entityViews(model, roles, whole).map((entity) => withBuiltInLabels(entity, language));
  const isAdmin = roles.has(ADMIN);
  const mayEdit = isAdmin && viewer.hasEditor === true;
  const nothingToHide = [...model.entities.keys()].every((name) => name === USER);
  const roleLabel = (name: string): string => builtInRoleLabel(language, name) ?? model.roles.get(name)?.label ?? name;
  const view = {
    name: model.name,
    purpose: model.purpose,
    look: viewer.look ?? { styleSheets: [] },
    language: language.tag,
    words: viewer.words ?? "",
    languages: original.languages.map(({ tag }) => tag),
    locale: language.locale,
    timeZone,
    weekStarts,
    currency,
    maxUploadBytes,
    maxPage,
    live: viewer.diagnostics !== undefined || entities.some((entity) => entity.may.read),
    notifies: viewer.account !== null && [...model.calls.values()].some(({ kind }) => kind === "notify"),
    account: viewer.account,
    link: link && { entity: link.entity, id: link.id },
    isAdmin,
    demoPeople: demoPeople?.map((person) => ({ name: person.name, roles: person.roles.map(roleLabel) })) ?? null,
    setupPending: viewer.setupPending ?? false,
    entrance: viewer.entrance ?? { mail: false, signUp: false, singleSignOn: null },
    open: isAdmin || demoPeople !== undefined || nothingToHide ? model.open : [],
    diagnostics: viewer.diagnostics ?? [],
    entities,
    actions: applicationActions(model, roles),
    pages: pagesOf(model, entities, roles),
    mayDebug: viewer.mayDebug ?? false,
    mayEdit,
    missingRoles: isAdmin ? missingRoles(model, roles, mayEdit).map((name) => ({ name, label: roleLabel(name) })) : [],
  };
  return { ...view, components: componentViews(view, viewer.components ?? model.components) };
}

const entityViews = (model: Model, roles: ReadonlySet<string>, whole = model): EntityView[] =>
  [...model.entities.values()].flatMap((entity) => entityViewFor(model, entity, roles, whole) ?? []);

/** The ids of the panels that these roles are shown. */
export const shownPanels = (model: Model, roles: ReadonlySet<string>): ReadonlySet<number> =>
  new Set(panelViews(model.panels, entityViews(model, roles), roles).keys());

const MOST_ROLES_OFFERED = 5;

/**
 * The roles that would help someone who can read no entity or see no screen, the most telling first.
 * An author is also told of those that open any one entity, since it may hold what they have just typed in.
 */
function missingRoles(model: Model, roles: ReadonlySet<string>, isAuthor: boolean): string[] {
  const entities = [...model.entities.values()].filter(({ name }) => name !== USER);
  const readable = (held: ReadonlySet<string>): number => entities.filter((one) => isGranted(one, held, "read")).length;
  const own = readable(roles);
  const lacksRecords = own < entities.length && (isAuthor || own === 0);
  if (!lacksRecords && (model.panels.length === 0 || shownPanels(model, roles).size > 0)) return [];
  return assignableRoles(model)
    .map((name) => {
      const held = rolesHeld(model, [...roles, name]);
      return { name, gain: lacksRecords ? readable(held) - own : shownPanels(model, held).size };
    })
    .filter(({ gain }) => gain > 0)
    .sort((one, other) => other.gain - one.gain)
    .slice(0, MOST_ROLES_OFFERED)
    .map(({ name }) => name);
}
