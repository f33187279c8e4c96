import {
  and,
  apply,
  atMost,
  below,
  declare,
  equal,
  FALSE,
  implies,
  integer,
  ite,
  minus,
  not,
  or,
  plus,
  type Term,
  TRUE,
} from "./term.ts";

/** What holds of every thing of one kind. */
export interface Universal {
  readonly kind: string;
  readonly instance: (thing: Term) => Term;
  /** It brings in searches and totals, so it is said only of the things that the formulas themselves name. */
  readonly isCostly?: boolean;
  /** It is said of a thing only once one of these terms is in the question, so that it brings in nothing new. */
  readonly cues?: (thing: Term) => readonly Term[];
}

/** Stopping early leaves facts out, which can cost a proof but not forge one. */
const ROUNDS = 3;
const MOST_THINGS_OF_A_KIND = 10;
const MOST_TERMS = 40_000;
const MOST_PAIRS = 16;

/** As bits: whether the formulas may need a term to be true, and whether to be false. */
const [MENTIONED, POSITIVE, NEGATIVE, BOTH] = [4, 5, 6, 7];
const ZERO = integer(0);

/**
 * The formulas, with the universals and what is known of their unknowns, said of the things that they and the `cases` name. Unlike
 * `grounded`, it heeds which way a search is used, since many universals would otherwise breed examples without end. It
 * looks into the searches and totals only of the kinds that `matters` accepts.
 */
export function instantiated(
  formulas: readonly Term[],
  cases: readonly Term[],
  universals: readonly Universal[],
  matters: (kind: string) => boolean,
): Term[] {
  return new Instances(universals, matters).of(formulas, cases);
}

class Instances {
  readonly #all = new Set<Term>();
  readonly #uses = new Map<Term, number>();
  readonly #things = new Map<string, Term[]>();
  readonly #universals: { universal: Universal; said: Set<Term> }[] = [];
  readonly #totals: { total: Term; round: number }[] = [];
  readonly #matters: (kind: string) => boolean;
  #paired = 0;
  #pairs = 0;
  #round = 0;

  constructor(universals: readonly Universal[], matters: (kind: string) => boolean) {
    this.#matters = matters;
    for (const universal of universals) this.#assume(universal);
  }

  of(formulas: readonly Term[], cases: readonly Term[]): Term[] {
    for (const one of cases) this.#visit(one, POSITIVE);
    for (const formula of formulas) this.#add(formula);
    for (this.#round = 1; this.#round <= ROUNDS; this.#round++) {
      this.#pairTotals();
      const things = new Map([...this.#things].map(([kind, all]) => [kind, all.slice(0, MOST_THINGS_OF_A_KIND)]));
      for (const { universal, said } of [...this.#universals]) {
        if (universal.isCostly && this.#round > 1) continue;
        for (const thing of things.get(universal.kind) ?? []) {
          if (this.#uses.size > MOST_TERMS) return [...this.#all];
          if (said.has(thing) || universal.cues?.(thing).every((cue) => !this.#uses.has(cue))) continue;
          said.add(thing);
          this.#add(universal.instance(thing));
        }
      }
    }
    return [...this.#all];
  }

  #assume(universal: Universal): void {
    this.#universals.push({ universal, said: new Set() });
  }

  #add(formula: Term): void {
    if (formula !== TRUE) this.#all.add(formula);
    this.#visit(formula, POSITIVE);
  }

  #visit(term: Term, use: number): void {
    const earlier = this.#uses.get(term) ?? 0;
    const gained = use & ~earlier;
    if (gained === 0 || term.value !== undefined) return;
    this.#uses.set(term, earlier | use);
    const { operator, unknown, args } = term;
    const { search, total, facts, yields } = unknown ?? {};
    const flipped = use === POSITIVE ? NEGATIVE : use === NEGATIVE ? POSITIVE : use;
    const isPassedOn = operator === "and" || operator === "or" || use === MENTIONED;
    const inner = search || total ? MENTIONED : operator === "not" ? flipped : isPassedOn ? use : BOTH;
    for (const argument of args) this.#visit(argument, inner);

    if (earlier === 0 && yields) this.#things.set(yields, [...(this.#things.get(yields) ?? []), term]);
    if (earlier === 0 && facts) this.#add(facts(term));
    const binder = search ?? total;
    if (binder === undefined || !this.#matters(binder.kind)) return;
    if (total && gained !== MENTIONED && (earlier & ~MENTIONED) === 0) this.#noteTotal(term);
    if (search && gained & ~MENTIONED & POSITIVE) {
      const found = search.body(term, search.example(term));
      this.#all.add(implies(term, found));
      this.#visit(found, POSITIVE);
    }
    if (search && gained & ~MENTIONED & NEGATIVE) {
      const instance = (thing: Term): Term => {
        const found = search.body(term, thing);
        this.#all.add(implies(found, term));
        this.#visit(found, NEGATIVE);
        return TRUE;
      };
      this.#assume({ kind: search.kind, instance });
    }
  }

  /** A total is above one of its shares only if some share is positive, and below only if some is negative. */
  #noteTotal(total: Term): void {
    const { kind, body, isCount } = total.unknown?.total ?? {};
    if (kind === undefined || body === undefined) return;
    this.#totals.push({ total, round: this.#round });
    if (isCount) {
      this.#add(atMost(ZERO, total));
      this.#assume({ kind, instance: (thing) => atMost(body(total, thing), total) });
    }
    if (this.#round > 0) return;
    const [one, other] = [thingOf(kind), thingOf(kind)];
    const hasPositive = below(ZERO, body(total, one));
    const hasNegative = isCount ? FALSE : below(body(total, other), ZERO);
    const between = (share: Term): Term =>
      and(implies(below(share, total), hasPositive), implies(below(total, share), hasNegative));
    this.#add(between(ZERO));
    if (!isCount) this.#assume({ kind, instance: (thing) => between(body(total, thing)) });
    else
      this.#add(implies(below(body(total, one), total), and(not(equal(one, other)), below(ZERO, body(total, other)))));
  }

  /** Each total of the formulas themselves is compared with the others that may be about the same record. */
  #pairTotals(): void {
    for (; this.#paired < this.#totals.length; this.#paired++) {
      const later = this.#totals[this.#paired]?.total ?? ZERO;
      for (const { total, round } of this.#totals.slice(0, this.#paired)) {
        if (round === 0 && areAkin(total, later) && this.#pairs++ < MOST_PAIRS) this.#add(difference(total, later));
      }
    }
  }
}

const thingOf = (kind: string): Term => apply(declare({ sort: "Int", yields: kind }));

function areAkin(one: Term, other: Term): boolean {
  const [ours, theirs] = [one.unknown?.total, other.unknown?.total];
  if (ours?.kind !== theirs?.kind || ours?.isCount !== theirs?.isCount) return false;
  const isThing = ({ unknown }: Term): boolean => unknown?.yields !== undefined;
  const [first, second] = [one.args.filter(isThing), other.args.filter(isThing)];
  if (one.unknown === other.unknown) return first.every((thing, at) => thing === second[at]);
  return first.length === 0 || second.length === 0 || first.some((thing) => second.includes(thing));
}

/** Two totals differ by what they do at the things that they single out, unless they also do at some other. */
function difference(one: Term, other: Term): Term {
  const [ours, theirs] = [one.unknown?.total, other.unknown?.total];
  if (ours === undefined || theirs === undefined) return TRUE;
  const points = [...new Set([...ours.points(one), ...theirs.points(other)])];
  const gapAt = (thing: Term): Term => minus(ours.body(one, thing), theirs.body(other, thing));
  const isAmong = (thing: Term, things: readonly Term[]): Term => or(...things.map((point) => equal(thing, point)));
  const known = points.map((point, at) => ite(isAmong(point, points.slice(0, at)), ZERO, gapAt(point)));
  const rest = minus(minus(one, other), plus(...known));
  const further = thingOf(ours.kind);
  const agrees = and(
    not(isAmong(further, points)),
    ite(atMost(rest, ZERO), below(gapAt(further), ZERO), below(ZERO, gapAt(further))),
  );
  return or(equal(rest, ZERO), agrees);
}
