import { USER } from "../../expr/tree.ts";
import { datetimeType, itemType, type Type } from "../../expr/type.ts";
import { itemsOf, type Value } from "../../expr/value.ts";
import type { Entity } from "../../model/entity.ts";
import type { Field } from "../../model/field.ts";
import { allLinks } from "../../model/links.ts";
import { entityNamed, fieldNamed } from "../../model/lookup.ts";
import type { Request } from "../encoding/requests.ts";
import { isItem, isList, listOf, present, type Symbolic } from "../encoding/symbolic.ts";
import type { World } from "../encoding/world.ts";
import type { Assignment } from "../logic/assignment.ts";
import { integer, type Term } from "../logic/term.ts";

/** One concrete case: a caller, a moment and all the records that exist. */
export class Witness {
  /** Before any request. */
  readonly world: World;
  readonly assignment: Assignment;

  constructor(world: World, assignment: Assignment) {
    this.world = world;
    this.assignment = assignment;
  }

  holds(term: Term): boolean {
    return this.assignment.holds(term);
  }

  idOf(record: Term): number {
    return Number(this.assignment.numberOf(record));
  }

  valueOf(type: Type, value: Symbolic): Value {
    const items = listOf(value)
      .filter(isItem)
      .filter(({ when }) => this.holds(when));
    const values = items.map((item) => this.#decoded(itemType(type), this.assignment.numberOf(item.value)));
    return isList(value) ? [...new Set(values)] : (values[0] ?? null);
  }

  fieldOf(entity: Entity, id: number, name: string): Value {
    return this.valueOf(fieldNamed(entity, name).type, this.world.field(entity, integer(id), name));
  }

  /** Undefined for a caller who is signed out. The roles are those given, without the ones that they include. */
  get caller(): { readonly user: number; readonly roles: readonly string[] } | undefined {
    const { me, model } = this.world;
    if (this.holds(me.empty)) return undefined;
    const user = this.idOf(me.value);
    return {
      user,
      roles: itemsOf(this.fieldOf(entityNamed(model, USER), user, "roles"))
        .map(String)
        .filter((role) => model.roles.has(role)),
    };
  }

  /** The link that the caller carries, if the question is about any. */
  get link(): { readonly entity: Entity; readonly id: number; readonly field: Field } | undefined {
    const { context, model, layout } = this.world;
    if (!context.asksAboutLinks) return undefined;
    for (const { entity, field } of allLinks(model)) {
      const id = context.store
        .slots(layout.table(entity.name))
        .find((slot) => this.holds(this.world.rights.holdsLink(entity, slot, field.name)));
      if (id !== undefined) return { entity, id: this.idOf(id), field };
    }
    return undefined;
  }

  get now(): number {
    return Number(this.valueOf(datetimeType, present(this.world.context.now)));
  }

  /** The values that the caller sends. */
  inputsOf({ inputs }: Request): Map<Field, Value> {
    return new Map(
      inputs
        .filter(({ given }) => this.holds(given))
        .map(({ field, value }) => [field, this.valueOf(field.type, value)]),
    );
  }

  #decoded(type: Type, number: bigint): Value {
    const { codes, store } = this.world.context;
    const named = codes.valueOf(type, number);
    if (named !== undefined) return named;
    const syntax = [...store.syntaxes].find(([value]) => this.assignment.numberOf(value) === number)?.[1];
    const mark = number < 0n ? `0${-number}` : String(number);
    return syntax?.example(mark) ?? `Text ${mark}`;
  }
}
