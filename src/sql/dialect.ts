import type { Type } from "../expr/type.ts";

/** What crosses the driver. Integers come back as bigints; a `number` that is bound must be a whole one. */
export type SqlValue = null | string | number | bigint | boolean | Uint8Array;

/** All that differs between the two databases. */
export interface Dialect {
  readonly name: "sqlite" | "postgres";
  /** `wide` is set for a number that may have more than 18 digits. */
  columnType(type: Type, wide: boolean): string;
}
