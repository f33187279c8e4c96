import { implies, type Term, TRUE, visitTerms } from "./term.ts";

/** Each round can bring new things to try. Stopping early leaves facts out, which can cost a proof but not forge one. */
const ROUNDS = 3;
const MOST_INSTANCES = 400;

/** The formulas together with what is known of the unknowns in them, and in the terms that are `mentioned`. */
export function grounded(formulas: readonly Term[], mentioned: readonly Term[] = []): Term[] {
  const all = new Set<Term>();
  const seen = new Set<Term>();
  const things = new Map<string, Term[]>();
  const tried = new Map<Term, number>();

  const add = (added: readonly Term[]): void => {
    for (const formula of added) if (formula !== TRUE) all.add(formula);
    visitTerms(added, seen, notice);
  };
  const notice = (term: Term): void => {
    const { facts, yields, search } = term.unknown ?? {};
    if (yields) things.set(yields, [...(things.get(yields) ?? []), term]);
    if (search) tried.set(term, 0);
    if (search) add([implies(term, search.body(term, search.example(term)))]);
    if (facts) add([facts(term)]);
  };

  add(formulas);
  visitTerms(mentioned, seen, notice);
  let room = MOST_INSTANCES;
  for (let round = 0; round < ROUNDS; round++) {
    const instances = [...tried].flatMap(([claim, count]) => {
      const search = claim.unknown?.search;
      const fresh = search ? (things.get(search.kind) ?? []).slice(count, count + room) : [];
      tried.set(claim, count + fresh.length);
      room -= fresh.length;
      return fresh.flatMap((thing) => (search ? implies(search.body(claim, thing), claim) : []));
    });
    add(instances);
  }
  return [...all];
}
