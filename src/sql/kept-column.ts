import { scaleOf, textType } from "../expr/type.ts";
import type { Entity } from "../model/entity.ts";
import { type Kept, keptColumns } from "../model/kept.ts";
import type { Model } from "../model/model.ts";
import { anyShape, columnShape } from "./bounds.ts";
import type { Dialect, Shape } from "./dialect.ts";
import { hashOf, isWideColumn, shortened } from "./names.ts";

export const KEPT_PREFIX = "_kept_";

const isWide = (model: Model, kept: Kept): boolean => kept.kind === "aggregate" || isWideColumn(model, kept.field);

export const keptShape = (model: Model, kept: Kept): Shape =>
  kept.kind === "aggregate" ? anyShape(kept.type) : columnShape(model, kept.field);

const nameOf = (kept: Kept): string =>
  KEPT_PREFIX + (kept.kind === "aggregate" ? `${kept.field.name}.${kept.name}` : kept.field.name);

/** It ends in a hash of the type, so a column that has the right name has the right type. */
export const keptColumnName = (model: Model, kept: Kept): string =>
  shortened(`${nameOf(kept)}_${hashOf(String([kept.type.kind, scaleOf(kept.type), isWide(model, kept)]))}`);

/** Where the formula fails, as by an overflow, the value is empty and this column holds the message, as JSON. */
export const failureColumnName = (kept: Kept): string => shortened(`${nameOf(kept)}.failure`);

/** By name, the type of each column that the entity's kept values take. */
export const keptColumnTypes = (dialect: Dialect, model: Model, entity: Entity): [name: string, type: string][] =>
  keptColumns(model)
    .filter((kept) => kept.entity === entity)
    .flatMap((kept): [string, string][] => [
      [keptColumnName(model, kept), dialect.columnType(kept.type, isWide(model, kept))],
      [failureColumnName(kept), dialect.columnType(textType, false)],
    ]);
