import { allOf, fieldOf, node, thisRecord } from "../../expr/build.ts";
import { isEmailAddress } from "../../expr/text-format.ts";
import { type Expr, USER } from "../../expr/tree.ts";
import { booleanType, entityOf } from "../../expr/type.ts";
import { idsOf, itemsOf, type Value } from "../../expr/value.ts";
import type { Recipient } from "../../model/call.ts";
import { type Language, languageTagged } from "../../model/language.ts";
import { entityNamed, fieldNamed, memoize } from "../../model/lookup.ts";
import type { Model } from "../../model/model.ts";
import type { Role } from "../../model/permissions.ts";
import { recordsWhere } from "../../plan/finders.ts";
import type { Entry } from "../workspace/record-cache.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { creatorsLanguage, holderOf, visitorsLanguage } from "./visitor-languages.ts";

const activeHolders = memoize((model: Model) =>
  memoize(({ name }: Role): Expr => {
    const user = thisRecord(USER);
    const active = fieldOf(user, fieldNamed(entityNamed(model, USER), "active"));
    return recordsWhere(USER, allOf([active, node(booleanType, { kind: "hasRole", user, role: name })]));
  }),
);

/** Each with the language that they read. */
export interface Recipients {
  readonly users: ReadonlyMap<number, Language>;
  readonly addresses: ReadonlyMap<string, Language>;
}

type Evaluate = (expr: Expr) => Promise<Value>;

/** Deactivated people get nothing. */
export async function findRecipients(
  workspace: Workspace,
  recipients: readonly Recipient[],
  evaluate: Evaluate,
): Promise<Recipients> {
  const ids = new Set<number>();
  const addresses = new Map<string, Language>();
  for (const recipient of recipients) {
    const role = recipient.kind === "role" ? workspace.model.roles.get(recipient.role) : undefined;
    if (role)
      for (const id of idsOf(await workspace.lookUp(activeHolders(workspace.model)(role), new Map()))) ids.add(id);
    if (recipient.kind === "role") continue;
    const { expr } = recipient;
    const value = await evaluate(expr);
    if (entityOf(expr.type) === USER) for (const id of idsOf(value)) ids.add(id);
    else {
      for (const address of itemsOf(value).map(String).filter(isEmailAddress))
        addresses.set(address, await languageAt(workspace, address, holderOf(expr), evaluate));
    }
  }
  const people = await workspace.cache.load(entityNamed(workspace.model, USER), [...ids]);
  const active = people.filter(({ values }) => values.get("active") === true);
  return { users: await languagesOf(workspace, active), addresses };
}

/** Someone who is signing up has yet to be known by anything but their request. */
async function languagesOf(
  { model: { languages }, context }: Workspace,
  people: readonly Entry[],
): Promise<Map<number, Language>> {
  const ids = people.map(({ id }) => id);
  const known = languages.length > 1 ? await context.app.accountStore.languagesOf(context, ids) : undefined;
  const tagOf = ({ id, before }: Entry): string | undefined => (before ? known?.get(id) : visitorsLanguage(context));
  return new Map(people.map((person) => [person.id, languageTagged(languages, tagOf(person))]));
}

/** That of the address's account, or else of the visitor who created the record that holds it. */
async function languageAt(
  workspace: Workspace,
  address: string,
  holder: Expr | undefined,
  evaluate: Evaluate,
): Promise<Language> {
  const {
    model: { languages },
    context,
  } = workspace;
  if (languages.length === 1) return languages[0];
  const own = await context.app.accountStore.languageAt(context, address);
  const id = own === undefined && holder ? await evaluate(holder) : null;
  const creators =
    holder && typeof id === "number" ? await creatorsLanguage(context, entityOf(holder.type) ?? "", id) : undefined;
  return languageTagged(languages, own ?? creators);
}
