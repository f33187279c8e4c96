import { entityOf } from "../../expr/type.ts";
import type { Model } from "../../model/model.ts";
import { ADMIN, ANYONE } from "../../model/permissions.ts";
import type { EntityView, FieldView } from "../../protocol/app.ts";
import { entityViewFor } from "../../protocol/entity-view.ts";

/** The part of an application that a document describes. It is made of the views that the browser gets. */
export interface Surface {
  readonly model: Model;
  readonly roles: ReadonlySet<string>;
  /** It is for someone who may read the specification itself. */
  readonly whole: boolean;
  readonly signedIn: boolean;
  readonly entities: ReadonlyMap<string, EntityView>;
  /** What is open to those who are signed out. */
  readonly open: ReadonlyMap<string, EntityView>;
}

/** `held` are all of a caller's roles, the built-in ones too. An Admin is shown what any role can do. */
export function surfaceFor(model: Model, held: ReadonlySet<string>): Surface {
  const whole = held.has(ADMIN);
  const roles = whole ? new Set(model.roles.keys()) : held;
  return {
    model,
    roles,
    whole,
    signedIn: [...roles].some((role) => role !== ANYONE),
    entities: viewsFor(model, roles),
    open: viewsFor(model, new Set([ANYONE])),
  };
}

function viewsFor(model: Model, roles: ReadonlySet<string>): Map<string, EntityView> {
  const views = [...model.entities.values()].flatMap((entity) => entityViewFor(model, entity, roles) ?? []);
  return new Map(views.map((view) => [view.name, view]));
}

/** The entity that a field points to or lists, if it is on the surface. */
export const targetOf = ({ entities }: Surface, { type }: Pick<FieldView, "type">): EntityView | undefined =>
  entities.get(entityOf(type) ?? "");

/** Parts can be changed through a parent that itself cannot. */
export const mayPatch = ({ may, fields }: EntityView): boolean =>
  may.read && (may.update || fields.some((field) => field.updatable));
