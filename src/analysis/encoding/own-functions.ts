import { FunctionFailed, invoke } from "../../expr/invocation.ts";
import { type OwnFunction, signatureOf } from "../../expr/own-function.ts";
import type { Expr } from "../../expr/tree.ts";
import { booleanType, integerType, type Type } from "../../expr/type.ts";
import type { Value } from "../../expr/value.ts";
import { memoize } from "../../model/lookup.ts";
import type { Term } from "../logic/term.ts";
import type { Environment } from "./environment.ts";
import { joined } from "./queries.ts";
import {
  EMPTY,
  either,
  isList,
  isTrue,
  present,
  type Scalar,
  type Symbolic,
  scalarOf,
  sequenceOf,
} from "./symbolic.ts";

/** Hundreds of samples are tried, so one that takes longer is passed over like one that throws. */
const STEPS_PER_SAMPLE = 1_000_000;

/**
 * An unknown function, which the same code shares between two versions. Where it takes and gives single values,
 * a counterexample has the real one's results. Any other stays a guess.
 */
export function encodeInvocation(
  { function: own, args, type }: Expr & { readonly kind: "invoke" },
  encode: (part: Expr) => Symbolic,
  env: Environment,
): Symbolic {
  const { context, model } = env;
  const { timeZone } = model.options;
  const name = `own ${own.code.digest} ${JSON.stringify(signatureOf(own))} ${timeZone}`;
  const guess = `the function \`${own.name}\``;
  const given = args.map((argument): [Scalar, Type] => {
    const value = encode(argument);
    return [isList(value) ? joined(env, argument, encode, value) : value, argument.type];
  });
  if (type.kind !== "list") {
    const operation = { name, guess, type, neverEmpty: type.kind === "boolean" };
    if (args.some((argument) => argument.type.kind === "list")) return context.samples.free(operation, given);
    return context.samples.apply({ ...operation, meaning: (values) => sampleOf(own, values, timeZone) }, given);
  }

  const at = (part: string, type: Type, position: Term): Scalar =>
    context.samples.free({ name: `${name} ${part}`, guess, type, neverEmpty: true }, [
      ...given,
      [present(position), integerType],
    ]);
  const when = (position: Term): Term => isTrue(at("has", booleanType, position));
  const item = (position: Term): Scalar => at("item", type.item, position);
  return sequenceOf(name, context.size !== undefined, when, item);
}

export function encodeMember(
  { of, position, type }: Expr & { readonly kind: "member" },
  row: Scalar,
  { context }: Environment,
): Scalar {
  const name = `member ${position} ${JSON.stringify(of.type)}`;
  const member = context.samples.free({ name, guess: "the items of a list", type, neverEmpty: false }, [
    [row, of.type],
  ]);
  return scalarOf(either(row.empty, EMPTY, member));
}

const samplesOf = memoize((_: OwnFunction) => new Map<string, Value | FunctionFailed>());

function sampleOf(own: OwnFunction, values: readonly Value[], timeZone: string): Value {
  const known = samplesOf(own);
  const key = JSON.stringify(values, (_, value) => (typeof value === "bigint" ? String(value) : value));
  if (!known.has(key)) {
    try {
      known.set(key, invoke(own, values, timeZone, { left: STEPS_PER_SAMPLE }));
    } catch (error) {
      if (!(error instanceof FunctionFailed)) throw error;
      known.set(key, error);
    }
  }
  const result = known.get(key) ?? null;
  if (result instanceof FunctionFailed) throw result;
  return result;
}
