import { andThen, inTurn } from "../../expr/answer.ts";
import { answerOf } from "../../expr/evaluate.ts";
import { type Expr, THIS } from "../../expr/tree.ts";
import type { Value } from "../../expr/value.ts";
import { type Answer, type Variables, type World, worldOf } from "../../expr/world.ts";
import { fieldNamed } from "../../model/lookup.ts";
import type { Reach } from "../../model/reach.ts";
import { ITEM } from "../../model/shares.ts";
import { storageOf } from "../../model/storage.ts";
import type { ItemQuery } from "../../plan/item-query.ts";
import type { Change } from "./change.ts";
import type { Entry, Values } from "./record-cache.ts";
import type { RecordSource } from "./record-source.ts";

/** Unlike `disturbs`, it counts a new record that is read along a reference: an import's rows may point to later ones. */
export const alters = ({ entry, fields }: Change, read: Pick<Reach, "entity" | "fields">): boolean =>
  read.entity === entry.entity.name && fields.some((field) => read.fields.has(field));

/** One of a query's items as it was at some moment, among all other records as they are now. */
export class ItemMoment {
  readonly id: number;
  readonly #world: World;

  constructor(source: RecordSource, { entity, id }: Entry, values: Values) {
    const field = (entityName: string, wanted: number, name: string): Answer<Value> => {
      if (wanted !== id || entityName !== entity.name) return source.field(entityName, wanted, name);
      const declared = fieldNamed(entity, name);
      if (declared.origin.kind === "computed" && storageOf(source.model, declared) === "derived")
        return answerOf(declared.origin.expr, this.#world, new Map([[THIS, id]]));
      return name === "id" ? BigInt(id) : (values.get(name) ?? null);
    };
    this.id = id;
    this.#world = worldOf({
      now: source.now,
      timeZone: source.timeZone,
      field,
      setting: (name) => source.setting(name),
      hasRole: (user, role) => source.hasRole(user, role),
    });
  }

  valueOf(expr: Expr, inputs?: Variables): Answer<Value> {
    return answerOf(expr, this.#world, new Map(inputs).set(ITEM, this.id));
  }

  /** For each tie, the value that its input must have for the item to count. */
  keysFor({ ties }: ItemQuery): Answer<Value[]> {
    const keys: Value[] = [];
    return andThen(
      inTurn(ties, ({ key }) => andThen(this.valueOf(key), (value) => keys.push(value))),
      () => keys,
    );
  }
}
