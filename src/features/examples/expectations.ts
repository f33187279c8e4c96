import { contextFor } from "../../engine/context/context.ts";
import type { Fault } from "../../engine/context/refusal.ts";
import { compute } from "../../engine/storage/compute.ts";
import { MaskedWorld } from "../../engine/workspace/masked-world.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { literal } from "../../expr/build.ts";
import { parseElapsed } from "../../expr/clock-text.ts";
import { parseDecimal } from "../../expr/decimal.ts";
import { hasFixedLength } from "../../expr/duration.ts";
import { evaluate } from "../../expr/evaluate.ts";
import type { Input } from "../../expr/json.ts";
import { fold } from "../../expr/text.ts";
import { type Expr, THIS, USER } from "../../expr/tree.ts";
import { entityOf, type Type } from "../../expr/type.ts";
import { isEmpty, isList, itemsOf, type Value } from "../../expr/value.ts";
import { valueText, valueToJson } from "../../expr/value-types.ts";
import { childrenOf, mapChildren, needsEvaluator } from "../../expr/walk.ts";
import { formatMessage } from "../../messages/format.ts";
import type { Expectation, Step } from "../../model/examples.ts";
import { isGivenToCreator } from "../../model/links.ts";
import { fieldRead } from "../../model/storage.ts";
import { valueAt } from "../delivery/payload.ts";
import { type CallDescription, describeCall, type StoredCall } from "../delivery/stored-calls.ts";
import type { ExampleRunner } from "./example-runner.ts";
import type { Played } from "./steps.ts";

/** How a step differed from its `Expect`. */
export interface Mismatch {
  readonly expected: string;
  readonly actual: string;
}

export const describeFaults = (faults: readonly Fault[]): string =>
  faults.map(({ code, message }) => `${code} (${formatMessage(message)})`).join("; ");

/** `calls` are those that the step asked for. */
export async function firstMismatch(
  runner: ExampleRunner,
  step: Step,
  played: Played,
  calls: readonly StoredCall[],
): Promise<Mismatch | undefined> {
  if (played.faults.length > 0 && !step.expect.some(({ kind }) => kind === "error")) {
    return {
      expected: step.expect.map(({ text }) => text).join("; ") || "success",
      actual: describeFaults(played.faults),
    };
  }
  for (const expectation of step.expect) {
    const actual = await contradiction(runner, asAnswered(runner, step, expectation), played, calls);
    if (actual !== undefined) return { expected: expectation.text, actual };
  }
  return undefined;
}

/** The answer to a creation has the links that are given to the creator, which a later read has not. */
function asAnswered({ app }: ExampleRunner, { does }: Step, expectation: Expectation): Expectation {
  if (does.kind !== "create" || expectation.kind !== "condition") return expectation;
  const isGiven = (expr: Expr): boolean =>
    expr.kind === "field" &&
    expr.of.kind === "variable" &&
    expr.of.name === THIS &&
    isGivenToCreator(fieldRead(app.model, expr));
  const answered = (expr: Expr): Expr =>
    expr.kind === "isEmpty" && isGiven(expr.operand) ? literal(expr.type, false) : mapChildren(expr, answered);
  return { ...expectation, condition: answered(expectation.condition) };
}

/** What happened instead, if the expectation is not met. */
function contradiction(runner: ExampleRunner, expectation: Expectation, played: Played, calls: readonly StoredCall[]) {
  switch (expectation.kind) {
    case "error": {
      const faults = [...played.faults, ...played.parked];
      return faults.some(({ code }) => code === expectation.code) ? undefined : describeFaults(faults) || "success";
    }
    case "condition":
      return falsehood(runner, expectation.condition, played);
    case "called":
      return wrongCalls(runner, expectation, played, calls);
  }
}

async function falsehood(runner: ExampleRunner, condition: Expr, played: Played): Promise<string | undefined> {
  const variables = runner.variablesFor(condition).set(THIS, played.record ?? null);
  if (played.count !== undefined) variables.set("count", BigInt(played.count));
  if (played.text !== undefined) variables.set("text", played.text);
  for (const [name, value] of played.answer ?? []) variables.set(name, value);
  const context = contextFor(runner.app, played.caller);
  const seen = (expr: Expr): Promise<Value> =>
    needsEvaluator(expr)
      ? evaluate(expr, new MaskedWorld(new Workspace(context)), variables)
      : compute(context, expr, variables, "caller");
  if ((await seen(condition)) === true) return undefined;

  const facts: string[] = [];
  for (const subject of subjectsOf(condition)) {
    const written = runner.app.model.source.slice(subject.span.start, subject.span.end);
    const value = await seen(subject);
    const shown = describeValue(runner, subject.type, value);
    if (written !== shown) facts.push(isEmpty(value) ? `${written} is empty` : `${written} = ${shown}`);
  }
  return [...new Set(facts)].join("; ") || "false";
}

/** The values that a condition is about. */
function subjectsOf(expr: Expr): Expr[] {
  if (expr.kind === "literal" || expr.kind === "list") return [];
  const opens = ["and", "or", "not", "compare", "in", "isEmpty"].includes(expr.kind);
  const converts =
    expr.kind === "call" && (expr.type.kind === "boolean" || expr.primitive === "fold" || expr.primitive === "rank");
  return opens || converts ? childrenOf(expr).flatMap(subjectsOf) : [expr];
}

function describeValue(runner: ExampleRunner, type: Type, value: Value): string {
  if (type.kind === "list")
    return `(${itemsOf(value)
      .map((item) => describeValue(runner, type.item, item))
      .join(", ")})`;
  if (type.kind === "record") return runner.nameOf(type.entity, value) ?? `${type.entity} ${value}`;
  const text = valueText(type, value, runner.app.model.options.timeZone);
  return type.kind === "text" ? JSON.stringify(text) : text;
}

type Called = Extract<Expectation, { kind: "called" }>;

async function wrongCalls(
  runner: ExampleRunner,
  expectation: Called,
  played: Played,
  calls: readonly StoredCall[],
): Promise<string | undefined> {
  // A link appears as the value that expressions have for it, so that `return_url = access` can be expected.
  const named = calls.filter(({ name }) => name === expectation.call).map((call) => describeCall(call, String));
  let made = false;
  for (const call of named) made ||= call.status !== "skipped" && (await fits(runner, expectation, played, call));
  if (made !== expectation.negated) return undefined;
  const asksBody = expectation.values.some(({ name }) => name === "body");
  if (named.length > 0) return named.map((call) => summaryOf(call, asksBody)).join("; ");
  return calls.length === 0 ? "no call" : `called ${[...new Set(calls.map(({ name }) => name))].join(", ")}`;
}

function summaryOf({ name, kind, status, to, users, subject, body }: CallDescription, withBody: boolean): string {
  if (status === "skipped") return `${name} was skipped, having no recipients`;
  const recipients = kind === "notify" ? users.map((user) => `User ${user}`) : to;
  const mailBody = withBody ? `, body = ${JSON.stringify(body)}` : "";
  const content = subject === null ? body : `subject = ${JSON.stringify(subject)}${mailBody}`;
  return `called ${name}${recipients.length > 0 ? ` to ${recipients.join(", ")}` : ""}${content ? ` with ${content}` : ""}`;
}

async function fits(
  runner: ExampleRunner,
  { to, values }: Called,
  played: Played,
  call: CallDescription,
): Promise<boolean> {
  const valueIn = (expr: Expr): Promise<Value> => runner.value(expr, played.caller, played.record);
  const addresses = new Set(call.to.map(fold));
  for (const recipient of to) {
    const named = itemsOf(await valueIn(recipient));
    if (named.length === 0) return false;
    for (const one of named) {
      const isUser = entityOf(recipient.type) !== undefined;
      if (isUser && call.users.includes(Number(one))) continue;
      if (!addresses.has(fold(String(isUser ? await runner.field(USER, Number(one), "email") : one)))) return false;
    }
  }
  const { kind, subject, body } = call;
  const payload: Input =
    kind === "http" || kind === "code" ? JSON.parse(body ?? "{}") : { subject, body, name: subject };
  for (const { name, value } of values) {
    if (!isSame(value.type, await valueIn(value), valueAt(payload, name) ?? null)) return false;
  }
  return true;
}

function isSame(type: Type, expected: Value, sent: Input): boolean {
  if (isList(expected) && type.kind === "list") {
    const items: readonly Input[] = Array.isArray(sent) ? sent : [];
    return (
      items.length === expected.length && expected.every((one) => items.some((item) => isSame(type.item, one, item)))
    );
  }
  // `80` is the same amount as `"80.00"`.
  if (type.kind === "number" && sent !== null) return parseDecimal(String(sent), type.scale) === expected;
  // `90 minutes` and `1:30` are the same duration as `"PT1H30M"`.
  if (typeof sent === "string" && /^-?PT/.test(sent) && (hasFixedLength(type) || type.kind === "time")) {
    return parseElapsed(sent) === parseElapsed(String(valueToJson(type, expected)));
  }
  // Nobody can type the no-break spaces that a locale puts into amounts and times.
  if (typeof expected === "string" && typeof sent === "string") return spaced(expected) === spaced(sent);
  return valueToJson(type, expected) === sent;
}

const spaced = (text: string): string => text.replace(/[\u00a0\u202f]/g, " ");
