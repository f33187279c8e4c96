import type { Entity } from "../../model/entity.ts";
import type { Context } from "../context/context.ts";
import { boundsOn, type Criteria, filtersOf, isNarrowed, reachesBeyondRow } from "./criteria.ts";
import { followsScreen, indexedOptions, type Order, type Stretch } from "./order.ts";
import type { Position } from "./position.ts";
import type { Sampled } from "./sifting.ts";

/** One statement's share of a page. */
export interface Leg {
  readonly stretch: Stretch;
  readonly option?: string;
}

type Part = Pick<Stretch, "option"> & { readonly name?: string };

/** Cuts a list into the legs that an index gives in order. A page takes one after another, until it is full. */
export class Legs {
  /** For each field of the order, whether some of the records may have it empty. */
  readonly #mayBeEmpty: readonly boolean[];
  /** As they were declared. Set where the list could be read one option of its first key after another. */
  readonly #options: readonly string[] | undefined;
  readonly #isDescending: boolean;
  readonly #isSearch: boolean;
  /** The order's index does not start with what picks the records, so a planner would gather them. */
  readonly #isGathered: boolean;

  constructor(context: Context, entity: Entity, criteria: Criteria, order: Order) {
    const { model } = context.app;
    const filters = filtersOf(model, entity, criteria);
    const gathers = followsScreen(model, entity, order) ? reachesBeyondRow : isNarrowed;
    this.#mayBeEmpty = order.fields.map(({ expr }) => boundsOn(filters, expr).length === 0);
    this.#options = indexedOptions(model, entity, order);
    this.#isDescending = order.fields[0]?.descending === true;
    this.#isSearch = !!criteria.q;
    this.#isGathered = this.#options !== undefined && gathers(context, entity, criteria);
  }

  /** From the start of the list, or from behind a position in it. */
  from(position: Position | undefined, { sifting, sortsFirst }: Sampled): [Leg, ...Leg[]] {
    // Whatever gathers the records would have to do so again for each option.
    const comesInOrder = sifting === "all" || (!this.#isGathered && (!this.#isSearch || sifting === "words"));
    const options = comesInOrder && !sortsFirst ? this.#options : undefined;
    const lead = options ? 1 : 0;
    const [part = {}, ...later] = options ? this.#partsFrom(position, options) : [];
    const legOf = ({ option, name }: Part, empties: boolean, resumed = false): Leg => ({
      stretch: { option, empties, resumed },
      option: name,
    });
    const emptiesOf = (one: Part): Leg[] => (this.#mayBeEmpty[lead] ? [legOf(one, true)] : []);
    const isAmongEmpties = position?.keys[lead] === null;
    return [
      legOf(part, isAmongEmpties, position !== undefined),
      ...(isAmongEmpties ? [] : emptiesOf(part)),
      ...later.flatMap((one) => [legOf(one, false), ...emptiesOf(one)]),
    ];
  }

  #partsFrom(position: Position | undefined, declared: readonly string[]): Part[] {
    const none: Part = { option: "none" };
    if (position?.keys[0] === null) return [none];
    const options = this.#isDescending ? declared.toReversed() : declared;
    const reached = position && declared[Number(position.keys[0])];
    const left = options.slice(reached === undefined ? 0 : options.indexOf(reached));
    return [...left.map((name): Part => ({ option: "given", name })), ...(this.#mayBeEmpty[0] ? [none] : [])];
  }
}
