/**
 * Keeps the planner from running a function that can raise sooner than it is reached: an `IMMUTABLE` one of constants
 * is run even in a branch that is never taken, and a `PARALLEL SAFE` one may be run on rows that a join then drops.
 */
const MAY_RAISE = "STABLE PARALLEL RESTRICTED";
export const PURE = "IMMUTABLE PARALLEL SAFE";

export const define = (signature: string, body: string, traits = MAY_RAISE): string =>
  `CREATE OR REPLACE FUNCTION ${signature} LANGUAGE plpgsql STRICT ${traits} AS $body$ ${body} $body$`;

export const text = (value: string): string => `'${value.replaceAll("'", "''")}'`;
