import { APPLICATION } from "../../engine/context/caller.ts";
import { contextFor } from "../../engine/context/context.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { evaluate } from "../../expr/evaluate.ts";
import { shiftInstant } from "../../expr/time.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { entityOf, type Type } from "../../expr/type.ts";
import { idsOf, unlessInvalid, type Value } from "../../expr/value.ts";
import { valueFromInput } from "../../expr/value-types.ts";
import { freeVariables, someNode } from "../../expr/walk.ts";
import type { Sending, Step } from "../../model/examples.ts";
import { entityNamed } from "../../model/lookup.ts";
import type { Actor, FieldRef, RecordRef, ScenarioStep, ScenarioValue, ScenarioValues } from "../../model/scenario.ts";
import { recordsWhere } from "../../plan/finders.ts";
import { asInput } from "../examples/given.ts";
import { unlessRefused } from "../scenarios/breaches.ts";
import { personRef } from "../scenarios/example-steps.ts";
import { following, type Trail } from "../scenarios/slices.ts";
import { partReceivers, type Receivers, receiversOf } from "../scenarios/values.ts";
import type { Session } from "./session.ts";

/** Steps that are known to lead far. Each is played when it is called, and random ones may come in between. */
export type Script = readonly (() => Promise<void>)[];

/** The way by which an earlier session came to something new. */
export function trailScript(session: Session, trail: Trail): Script {
  const renumbering = following(session.model, trail.all, trail);
  return trail.played.map(({ step: written }, position) => async () => {
    const step = renumbering.before(written);
    const last = step && !(await session.play(step)) ? session.played.at(-1) : undefined;
    if (last) renumbering.after(position, last);
  });
}

/** An example, as far as people could play it. The session's first people must be those of the examples. */
export function exampleScript(session: Session, steps: readonly Step[]): { setUp: Script; steps: Script } {
  const { people, given } = session.model.examples;
  const reader = new ExampleReader(session);
  const accounts = people.flatMap(({ values }, index) =>
    values.map((value) => async () => {
      const values = await reader.values(entityNamed(session.model, USER).fields, [value], undefined);
      await reader.playAsAnybody({ kind: "update", as: { kind: "anyone" }, record: personRef(index + 1), values });
    }),
  );
  const scriptOf = (some: readonly Step[]): Script => some.map((step) => () => reader.play(step));
  return { setUp: [...accounts, ...scriptOf(given)], steps: scriptOf(steps) };
}

class ExampleReader {
  readonly #session: Session;
  readonly #names = new Map<string, Value>();

  constructor(session: Session) {
    this.#session = session;
    for (const [index, { name }] of session.model.examples.people.entries()) this.#names.set(name, index + 1);
  }

  async play(written: Step): Promise<void> {
    const { does } = written;
    const as = await this.#actor(written.as);
    const me = as?.kind === "person" ? as.id : undefined;
    if (does.kind === "find" && does.as)
      this.#names.set(does.as, idsOf(await this.#value(recordsWhere(does.entity, does.where), me)).at(-1) ?? null);
    const bare = await this.#bareStep(written, as ?? { kind: "anyone" }, me);
    if (bare === undefined) return;
    const values = "values" in does ? await this.values(receiversOf(this.#session.model, bare), does.values, me) : {};
    const step = "values" in bare ? { ...bare, values } : bare;
    const worked = as ? !(await this.#session.play(step)) : await this.playAsAnybody(step);
    if (worked && does.kind === "create" && does.as)
      this.#names.set(does.as, this.#session.played.at(-1)?.subject?.id ?? null);
  }

  /** What an example has the application do counts only if some person may do it. */
  async playAsAnybody(step: ScenarioStep): Promise<boolean> {
    if (!("as" in step)) return !(await this.#session.play(step));
    for (let id = this.#session.player.people.length; id > 0; id--)
      if (!(await this.#session.play({ ...step, as: { kind: "person", id } }))) return true;
    return false;
  }

  async #actor(as: Step["as"]): Promise<Actor | undefined> {
    if (as.kind === "person") return { kind: "person", id: Number(this.#names.get(as.name)) };
    const link = as.kind === "holder" ? await this.#place(as.link, undefined) : undefined;
    if (link) return { kind: "holder", link };
    return as.kind === "application" ? undefined : { kind: "anyone" };
  }

  async #bareStep({ does }: Step, as: Actor, me: number | undefined): Promise<ScenarioStep | undefined> {
    const { now, model } = this.#session;
    switch (does.kind) {
      case "create":
        return does.entity === USER ? undefined : { kind: "create", as, entity: does.entity, values: {} };
      case "update":
      case "delete":
      case "act": {
        const record = await this.#record(does.record, me);
        if (record === undefined) return undefined;
        if (does.kind === "act") return { kind: "act", as, action: does.action, record, values: {} };
        return does.kind === "update" ? { kind: "update", as, record, values: {} } : { kind: "delete", as, record };
      }
      case "actOnApplication":
        return { kind: "act", as, action: does.action, values: {} };
      case "wait":
        return { kind: "wait", until: shiftInstant(now, does.duration, model.options.timeZone) };
      case "waitUntil":
        return { kind: "wait", until: Number(await this.#value(does.moment, me)) };
      case "reply":
      case "fail":
      case "receive":
        return { kind: does.kind, call: does.call, values: {} };
      case "read":
      case "list":
      case "find":
      case "print":
        return undefined;
    }
  }

  /** Without those that do not fit, as an example may give to show that they are refused. */
  async values(receivers: Receivers, given: readonly Sending[], me: number | undefined): Promise<ScenarioValues> {
    const entries: [string, ScenarioValue][] = [];
    for (const one of given) {
      const type = receivers.get(one.name)?.type;
      if (type === undefined) continue;
      if ("parts" in one) {
        const parts: ScenarioValues[] = [];
        for (const part of one.parts)
          parts.push(await this.values(partReceivers(this.#session.model, receivers, one.name), part, me));
        entries.push([one.name, { parts }]);
      } else {
        const value = await this.#converted(one.value, type, me);
        if (value !== undefined) entries.push([one.name, value]);
      }
    }
    return Object.fromEntries(entries);
  }

  async #converted(expr: Expr, type: Type, me: number | undefined): Promise<ScenarioValue | undefined> {
    // Stored text may be random, and so be another in a replay.
    if (
      someNode(
        expr,
        (part) => part.kind === "random" || (part.kind === "field" && ["text", "file"].includes(part.type.kind)),
      )
    ) {
      const copy = await this.#place(expr, me);
      return copy && { copy };
    }
    const value = await this.#value(expr, me);
    if (type.kind === "file") return typeof value === "string" ? value : undefined;
    const { timeZone } = this.#session.model.options;
    return unlessInvalid(() => valueFromInput(type, asInput(expr.type, value), timeZone));
  }

  async #place(expr: Expr, me: number | undefined): Promise<FieldRef | undefined> {
    if (expr.kind !== "field") return undefined;
    const record = await this.#record(expr.of, me);
    return record && { ...record, field: expr.name };
  }

  async #record(expr: Expr, me: number | undefined): Promise<RecordRef | undefined> {
    const id = await this.#value(expr, me);
    return typeof id === "number" ? { entity: entityOf(expr.type) ?? "", id } : undefined;
  }

  #value(expr: Expr, me: number | undefined): Promise<Value> {
    const workspace = new Workspace(contextFor(this.#session.player.runner.app, { ...APPLICATION, user: me ?? null }));
    const variables = new Map([...freeVariables(expr)].map((name) => [name, this.#names.get(name) ?? null]));
    return unlessRefused(evaluate(expr, workspace, variables));
  }
}
