import { THIS, USER } from "../../expr/tree.ts";
import { InvalidValue, isList, type Value } from "../../expr/value.ts";
import { freeVariables } from "../../expr/walk.ts";
import type { Variables, World } from "../../expr/world.ts";
import { msg, verbatim } from "../../messages/message.ts";
import type { Refusal } from "../../model/errors.ts";
import { settingsIn, templateIn } from "../../model/language.ts";
import { rolesHeld } from "../../model/lookup.ts";
import { ADMIN } from "../../model/permissions.ts";
import { templateExpressions } from "../../model/walk.ts";
import { type Application, readersLanguage } from "../context/application.ts";
import { SIGNED_OUT } from "../context/caller.ts";
import { type Context, contextFor } from "../context/context.ts";
import { type Fault, fault } from "../context/refusal.ts";
import { fillForPeople } from "../outbox/template.ts";
import type { Derivations } from "../workspace/derivation.ts";
import { Knowledge } from "../workspace/knowledge.ts";
import { MaskedWorld } from "../workspace/masked-world.ts";
import type { Entry } from "../workspace/record-cache.ts";
import { Workspace } from "../workspace/workspace.ts";

/** The fault in the specification's words, where it has some. They show only what the caller may read. */
export async function wordedFault(
  workspace: Workspace,
  entry: Entry,
  refusal: Refusal | undefined,
  plain: Fault,
  variables?: Variables,
  derivations?: Derivations,
): Promise<Fault> {
  if (refusal === undefined) return plain;
  const shown = await shownNames(workspace, refusal, new Map(variables).set(THIS, entry.id), derivations);
  return inWordsOf(workspace.context, refusal, plain, readersWorld(workspace, entry), shown);
}

/** What a `refuse` raises. */
export async function raisedFault(
  workspace: Workspace,
  refusal: Refusal,
  variables: Variables,
  derivations?: Derivations,
): Promise<Fault> {
  const shown = await shownNames(workspace, refusal, variables, derivations);
  const plain = fault("CONDITION_NOT_MET", msg("write.refused"));
  return inWordsOf(workspace.context, refusal, plain, readersWorld(workspace), shown);
}

/** A name that an effect gave is empty in a message unless the reader could have worked it out. */
async function shownNames(
  workspace: Workspace,
  refusal: Refusal,
  variables: Variables,
  derivations: Derivations | undefined,
): Promise<Variables> {
  const { trusted, audience } = workspace.context.caller;
  if (derivations === undefined || (trusted && audience === undefined)) return variables;
  const knowledge = audience === undefined ? await Knowledge.of(workspace) : undefined;
  const shown = new Map(variables);
  for (const name of new Set(templateExpressions(refusal.message).flatMap((hole) => [...freeVariables(hole)]))) {
    const sources = derivations.get(name)?.sources() ?? [];
    const isKnown = sources.length === 0 || (await knowledge?.knowsAll(sources));
    if (!isKnown) shown.set(name, isList(variables.get(name) ?? null) ? [] : null);
  }
  return shown;
}

function readersWorld(workspace: Workspace, entry?: Entry): World {
  const { app, caller } = workspace.context;
  if (caller.audience === undefined) return new MaskedWorld(workspace);
  if (caller.audience === "visitor") return new VisitorWorld(workspace, entry);
  return new MaskedWorld(new Workspace(contextFor(app, { ...SIGNED_OUT, roles: rolesHeld(app.model, [ADMIN]) })));
}

/** What anyone may read, and the name and address of the account that is being made for them. */
class VisitorWorld extends MaskedWorld {
  readonly #account: Entry | undefined;

  constructor({ context }: Workspace, entry: Entry | undefined) {
    super(new Workspace(contextFor(context.app, SIGNED_OUT)));
    this.#account = entry?.entity.name === USER && entry.before === undefined ? entry : undefined;
  }

  override async field(entity: string, id: number, name: string): Promise<Value> {
    const isTheirs = entity === USER && id === this.#account?.id && (name === "name" || name === "email");
    return isTheirs ? (this.#account?.values.get(name) ?? null) : super.field(entity, id, name);
  }
}

/** Applies section 8's rewording of built-in codes to the faults that Ninefold raised itself. */
export async function reword(app: Application, faults: readonly Fault[]): Promise<Fault[]> {
  const reworded: Fault[] = [];
  for (const fault of faults) {
    const refusal = fault.worded ? undefined : app.model.reworded.get(fault.code);
    const world = refusal && new MaskedWorld(new Workspace(contextFor(app, SIGNED_OUT)));
    reworded.push(
      refusal && world ? await inWordsOf(contextFor(app, SIGNED_OUT), refusal, fault, world, new Map()) : fault,
    );
  }
  return reworded;
}

async function inWordsOf(
  { app, caller }: Context,
  refusal: Refusal,
  plain: Fault,
  world: World,
  variables: Variables,
): Promise<Fault> {
  const { code, status } = refusal;
  try {
    // What is parked is stored for any Admin, whoever has tried it again.
    const language = caller.audience === "admins" ? app.model.languages[0] : readersLanguage(app);
    const settings = settingsIn(language, app.model.options);
    const message = await fillForPeople(templateIn(language, refusal.message), world, variables, settings);
    return { ...plain, code, status, message: message === "" ? plain.message : verbatim(message), worded: true };
  } catch (error) {
    // An overflow in the message must not hide the refusal that it is about.
    if (error instanceof InvalidValue) return { ...plain, code, status, worded: true };
    throw error;
  }
}
